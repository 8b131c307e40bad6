# Overall survival in TCGA-LUAD, tested on two microarray cohorts. See docs/survival.md.
format: 1
name: TCGA-LUAD overall survival
out: ../results/luad_survival

source:
  expression: ../../shared/data/tcga_luad/counts.tsv.gz
  samples: ../../shared/data/tcga_luad/samples.tsv
  genes: ../../shared/data/tcga_luad/genes.tsv.gz
cohort:
  time: os_days
  event: os_event
  time_unit: days
  horizons: [365, 1095, 1825]
  covariates: [stage, age]

validation:
  Harvard:
    source:
      expression: ../../shared/data/cohorts/lung_adeno/Harvard.expression.parquet
      samples: ../../shared/data/cohorts/lung_adeno/Harvard.samples.tsv
    cohort: { time: time, event: event, time_unit: months }
  Michigan:
    source:
      expression: ../../shared/data/cohorts/lung_adeno/Michigan.expression.parquet
      samples: ../../shared/data/cohorts/lung_adeno/Michigan.samples.tsv
    cohort: { time: time, event: event, time_unit: months }
