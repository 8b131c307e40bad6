# Lay this over config.yaml to run the published recipe inside outer folds, on the stages alone.
out: results/luad_held_out # so that it does not replace the six comparisons in results/
comparisons:
  - [Stage I, Stage II]
  - [Stage I, Stage III-IV]
  - [Stage II, Stage III-IV]
recipes:
  published:
    folds: { held_out: true }
