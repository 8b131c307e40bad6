# LUAD stage I v III-IV, tested on the microarray cohort of Beer et al. 2002. See docs/studies.md.
format: 1
name: LUAD staging on an outside cohort
out: ../results/luad_outside

source:
  expression: ../../shared/data/tcga_luad/counts.tsv.gz
  samples: ../../shared/data/tcga_luad/samples.tsv
  genes: ../../shared/data/tcga_luad/genes.tsv.gz
cohort:
  label: group
  classes: [Stage I, Stage III-IV]
  covariates: [age, sex, smoking_status]

recipes:
  panel:
  measured_genes:
    genes: { measured_in: [beer2002] }

validation:
  beer2002:
    source:
      expression: ../../shared/data/geo/beer2002_luad.expr.tsv.gz
      samples: ../../shared/data/geo/beer2002_luad.samples.tsv
      genes: ../../shared/data/geo/hu6800_probe_symbol.tsv.gz
    cohort:
      label: stage
      classes: { Stage I: [I], Stage III-IV: [III] }
