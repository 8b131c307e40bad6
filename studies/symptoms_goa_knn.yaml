# Grasshopper optimisation with KNN (doi:10.18280/rces.060401). See docs/studies.md.
format: 1
name: GOA with KNN on a table of symptoms
out: ../results/symptoms_goa_knn

source:
  expression: ../../shared/data/tables/cancer patient data sets.csv
cohort:
  label: Level
comparisons: all

recipes:
  # GOA against four other selectors at equal budgets, and KNN against three other classifiers.
  k5:
    folds: &folds { count: 10, repeats: 1 }
    search:
      space: genome
      selectors:
        goa: &goa
          population: 20
          attraction: 0.5
          length: 1.5
          pressure: 0.5
          c_max: 2.079
          c_min: 0.00004
        ga: { population: 20 }
        pso: { population: 20 }
        woa: { population: 20 }
        alo: { population: 20 }
      fitness: { knn: { neighbours: 5 } }
      evaluations: 2000
      loss: error
      rounds: 20
      fold_rounds: 1
      subsample: 1
      max_samples: 1000
    consensus: &consensus { size: 10 }
    final:
      classifiers: { knn: { neighbours: 5 }, svm: {}, dt: {}, nb: {} }
    # Each of the 20 runs is scored on a draw of folds of its own.
    apparent: &apparent { repeats: 20, grouped: false }
    baselines: &baselines { methods: [t_test, lasso, random_panel] }
  k3:
    folds: *folds
    search:
      space: genome
      selectors: { goa: *goa }
      fitness: &k3 { knn: { neighbours: 3 } }
      evaluations: 2000
      loss: error
      rounds: 20
      fold_rounds: 1
      subsample: 1
      max_samples: 1000
    consensus: *consensus
    final: { classifiers: *k3 }
    apparent: *apparent
    baselines: *baselines
  k7:
    folds: *folds
    search:
      space: genome
      selectors: { goa: *goa }
      fitness: &k7 { knn: { neighbours: 7 } }
      evaluations: 2000
      loss: error
      rounds: 20
      fold_rounds: 1
      subsample: 1
      max_samples: 1000
    consensus: *consensus
    final: { classifiers: *k7 }
    apparent: *apparent
    baselines: *baselines
