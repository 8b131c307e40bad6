# Lay this over config.yaml for the other reading of the paper's cost: the error of KNN.
# It is flat on healthy v tumour, so each selector's most frequent genes are scored as a variant,
# at the sizes that the paper reports.
out: results/luad_error_reading
recipes:
  published:
    search:
      fitness: [knn]
      loss: error
      size_penalty: 0.01
    overrides:
      - classes: [Healthy]
        search: { rounds: 20, balanced: true }
        consensus:
          round_share: 0.8
          thresholds: [5, 4]
          most_frequent:
            { abc: 775, hs: 656, de: 942, aco: 566, ga: 387, sa: 213, wca: 354, tlbo: 1559 }
        apparent: { balanced: true }
      - classes: [Healthy, Stage II]
        consensus:
          most_frequent:
            { abc: 739, hs: 691, de: 1074, aco: 628, ga: 379, sa: 935, wca: 349, tlbo: 793 }
      - classes: [Stage I, Stage II]
        baselines: { correlation: 60 }
      - classes: [Stage I, Stage III-IV]
        baselines: { correlation: 230 }
      - classes: [Stage II, Stage III-IV]
        baselines: { correlation: 241 }
