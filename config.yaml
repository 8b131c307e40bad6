# The TCGA-LUAD staging study (doi:10.1007/s12672-025-02395-5): `snakemake --cores 32`.
# docs/study-file.md lists every key.
format: 1
name: TCGA-LUAD staging
out: results

source:
  gdc:
    project: TCGA-LUAD # about 600 files, 2.5 GB, downloaded once

cohort:
  label: stage_group
  classes:
    Healthy: [Normal]
    Stage I: [Stage I]
    Stage II: [Stage II]
    Stage III-IV: [Stage III, Stage IV]

normalise:
  engine: edger

comparisons: pairs

recipes:
  # The defaults: at most 20 genes, scored on held-out patients.
  panel:

  # The protocol as published. docs/studies.md lists the choices that are ours.
  published:
    aliquots: all
    average: macro
    folds:
      held_out: false # studies/luad_published_held_out.yaml adds held-out scores
      repeats: 1
    search:
      space: genome
      selectors:
        abc: { population: 50, limit: 5, modification: 0 }
        aco: { population: 50, alpha: 1, beta: 0.1, evaporation: 0.2, pheromone: 1 }
        wca: { population: 50, rivers: 4 }
        sa: { temperature: 100, cooling: 0.93, moves: 50 }
        hs: { population: 50, pitch_rate: 0.05, memory_rate: 0.7, bandwidth: 0.2 }
        tlbo: { population: 50 }
        de: { population: 50, crossover: 0.9, weight: 0.5 }
        ga: { population: 50, crossover: 0.8, mutation: 0.01 }
      fitness: [separability] # studies/luad_error_reading.yaml has the other reading
      evaluations: 5000
      size_penalty: 0
      subsample: 1
      max_samples: 100000
    consensus:
      thresholds: [8, 7, 6]
    apparent:
      repeats: 10
      grouped: false
    baselines:
      methods: [t_test, random_panel]
    overrides:
      - classes: [Healthy]
        search: { rounds: 20, balanced: true }
        consensus: { round_share: 0.8, thresholds: [5, 4] }
        apparent: { balanced: true }
      - classes: [Stage I, Stage II]
        baselines: { correlation: 60 }
      - classes: [Stage I, Stage III-IV]
        baselines: { correlation: 230 }
      - classes: [Stage II, Stage III-IV]
        baselines: { correlation: 241 }

enrichment:
  gene_sets: [reactome, wikipathways, hallmark]
  pathways_of_interest: lung_cancer
