# Active v latent tuberculosis in six cohorts of sequencing and arrays. See docs/several-cohorts.md.
format: 1
name: Tuberculosis across six cohorts
out: ../results/tb_across_cohorts

cohort:
  label: label
  classes: [latent, active]

cohorts:
  Brazil_GSE112104:
    source:
      expression: ../../shared/data/cohorts/tb/Brazil_GSE112104.expression.parquet
      samples: ../../shared/data/cohorts/tb/Brazil_GSE112104.samples.tsv
  CapeTownHIV_GSE69581:
    source:
      expression: ../../shared/data/cohorts/tb/CapeTownHIV_GSE69581.expression.parquet
      samples: ../../shared/data/cohorts/tb/CapeTownHIV_GSE69581.samples.tsv
  India_GSE101705:
    source:
      expression: ../../shared/data/cohorts/tb/India_GSE101705.expression.parquet
      samples: ../../shared/data/cohorts/tb/India_GSE101705.samples.tsv
  LondonArray_GSE19439:
    source:
      expression: ../../shared/data/cohorts/tb/LondonArray_GSE19439.expression.parquet
      samples: ../../shared/data/cohorts/tb/LondonArray_GSE19439.samples.tsv
  London_GSE107991:
    source:
      expression: ../../shared/data/cohorts/tb/London_GSE107991.expression.parquet
      samples: ../../shared/data/cohorts/tb/London_GSE107991.samples.tsv
  SouthAfrica_GSE107992:
    source:
      expression: ../../shared/data/cohorts/tb/SouthAfrica_GSE107992.expression.parquet
      samples: ../../shared/data/cohorts/tb/SouthAfrica_GSE107992.samples.tsv

recipes:
  panel:
    baselines:
      signatures:
        sweeney2016: { up: [GBP5, DUSP3], down: [KLF2] }
