# A genequorum study. Check it with `genequorum check`, then run it with `genequorum run`.
# Paths start from this file's folder. docs/study-file.md lists every key.
format: 1
name: My study
out: results
seed: 0

source:
  expression: counts.tsv # genes x samples or the reverse; CSV, TSV, xlsx, Parquet or h5ad
  samples: samples.tsv # a row for each sample, with its id in the first column
  # genes: genes.tsv # ids, symbols and gene types
  # Or, in place of the tables:
  # gdc: { project: TCGA-LUAD }
  # geo: { series: [GSE10072] }

cohort:
  label: group # the column with the classes
  # Or, in place of the label, survival or a measured value:
  # time: os_days
  # event: os_event
  # value: dose
  # patient: patient # one patient's samples always share a fold
  # batch: batch
  # classes: # pick, merge and order the labels
  #   Control: [normal]
  #   Case: [stage 1, stage 2]
  # positive: Case # sensitivities and fold changes refer to this class
  # keep: { tissue: [lung] }
  # covariates: [age, sex] # does the panel add to these?
  # confounders: [smoking]

normalise:
  scale: auto # or counts, linear, log2, ct, as_is
  engine: builtin # or edger, which needs R and gives the same values

comparisons: pairs_and_all # or pairs, all, or lists of classes

recipes:
  panel:
    consensus:
      size: 20 # or auto
    # operating_point: { sensitivity: 0.9 } # or a specificity; default: equal class weights
    # genes: { candidates: code_set.txt, include: [TP53], exclude: [XIST] }
    # baselines:
    #   signatures: { published: { up: [GBP5, DUSP3], down: [KLF2] } }

# enrichment:
#   gene_sets: [reactome] # also wikipathways, hallmark, or the path of a GMT file

# cohorts: # in place of `source`: train on several, each left out in turn
#   first: { source: { expression: counts.tsv, samples: samples.tsv } }
#   second: { source: { geo: { series: GSE10072 } }, cohort: { label: tissue } }

# validation: # cohorts that test the frozen models and never touch training
#   second_site:
#     source: { expression: other_counts.tsv, samples: other_samples.tsv }
#     cohort: { label: group }
