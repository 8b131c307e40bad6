# 68 arrays of the same three classes stand in for the merged set:
#   snakemake --cores 2 --configfile studies/colorectal_cem_th.yaml studies/colorectal_stand_in.yaml
name: CEM-TH on a stand-in of 68 colorectal arrays
source:
  expression: ../../shared/data/geo/GSE4183_GSE8671_barcode_z.expr.tsv.gz
  samples: ../../shared/data/geo/GSE4183_GSE8671_barcode_z.samples.tsv
cohort:
  confounders: [series]
