# The study of `genequorum demo`: the default recipe on a smaller grid of jobs.
name: Demo on a simulated cohort
source:
  expression: counts.tsv
  samples: samples.tsv
cohort:
  label: group
  patient: patient
  classes: [Healthy, Early, Late]
comparisons:
  - [Healthy, Early]
  - [Early, Late]
recipes:
  panel:
    folds: { repeats: 2 }
    search:
      selectors: [ga, de, sa]
      fitness: [nb, knn]
      rounds: 2
    consensus: { size: 10 }
    final:
      classifiers: [nb, knn]
enrichment:
  gene_sets: [gene_sets.gmt]
