# Applies to every run of this workflow.
scheduler: greedy # the default solver costs more than a short job
rerun-incomplete: true
show-failed-logs: true
# The Snakefile takes a lock of its own, which a killed run does not leave behind.
nolock: true
