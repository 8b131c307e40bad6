# snakemake --profile profiles/slurm --configfile my_study.yaml
# Account and partition: add --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 256
cores: 2 # the most that one cluster job asks for
local-cores: 2
latency-wait: 60

# Each rule's memory and time scale with the input, and grow with each attempt.
retries: 2

seconds-between-status-checks: 5

# Short jobs share an allocation. Downloads and the plan stay on the submit host.
groups:
  search: search
  draw: draw
group-components:
  search: 4
  draw: 2
