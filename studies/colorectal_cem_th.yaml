# CEM-TH for colorectal polyps (doi:10.4236/jcc.2024.127003). See docs/studies.md.
# Point `source` at the 705 merged arrays of Rohr et al. 2021, or lay colorectal_stand_in.yaml
# over this file.
format: 1
name: CEM-TH on colorectal arrays
out: ../results/colorectal_cem_th

source:
  expression: colorectal_merged.expr.tsv.gz
  samples: colorectal_merged.samples.tsv
cohort:
  label: label
  classes: [normal, adenoma, carcinoma]
comparisons: all

recipes:
  cem_th:
    folds: { count: 5, repeats: 2 } # each fold is an 80/20 split
    search:
      space: genome
      selectors:
        ga: { population: 20 }
      fitness: [knn]
      evaluations: 1000
      loss: error
      subsample: 1
      max_samples: 100000
    consensus: { thresholds: [1] }
    final:
      model: ensemble
      tuner: gwo
      resample: smote
      classifiers: [rf, svm]
    apparent: { grouped: false, resample_first: true }
    baselines:
      methods: [t_test, lasso, random_panel]
