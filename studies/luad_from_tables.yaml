# Lay this over config.yaml to run the LUAD study on count tables instead of the GDC:
#   snakemake --cores 2 --configfile config.yaml studies/luad_from_tables.yaml
# Paths start from config.yaml's folder.
source:
  gdc:
  expression: ../shared/data/tcga_luad/counts.tsv.gz
  samples: ../shared/data/tcga_luad/samples.tsv
  genes: ../shared/data/tcga_luad/genes.tsv.gz
cohort:
  label: group
  classes: [Healthy, Stage I, Stage II, Stage III-IV]
enrichment:
  gene_sets:
    - ../shared/data/gene_sets/reactome_2022.symbols.gmt
    - ../shared/data/gene_sets/wikipathways_20260610.symbols.gmt
    - ../shared/data/gene_sets/hallmark_v7.0.symbols.gmt
