# SVM with SMOTE on UCI data set 62, Lung Cancer (Hong and Yang 1991). See docs/studies.md.
format: 1
name: SVM with SMOTE on the UCI lung cancer table
out: ../results/uci_svm_smote

source:
  expression: ../../shared/data/tables/lung-cancer.data
  nominal: true
cohort:
  label: 1 # the table has no header
comparisons: all

recipes:
  knn_imputed:
    impute: knn
    folds: &folds { count: 10, repeats: 3 }
    search: &search
      space: genome
      selectors: [pso]
      fitness: [svm]
      evaluations: 2000
      loss: error
      subsample: 1
    consensus: &consensus { thresholds: [1] }
    final: &final
      model: svm
      resample: smote
      classifiers: [knn, dt, rf, mlp]
    apparent: &apparent { grouped: false, resample_first: true }
  mode_imputed:
    impute: mode
    folds: *folds
    search: *search
    consensus: *consensus
    final: *final
    apparent: *apparent
