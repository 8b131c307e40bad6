# For `snakemake --sdm conda`. The package itself comes from the workflow's own files.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r file:requirements.txt
