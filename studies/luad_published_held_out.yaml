# Lay this over config.yaml to run the published recipe inside three outer folds as well.
out: results/luad_held_out
recipes:
  published:
    folds: { held_out: true, count: 3 }
