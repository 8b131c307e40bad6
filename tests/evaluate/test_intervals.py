import pandas as pd
import pytest
from intervals import covered


@pytest.mark.parametrize("kind", ["4 v 4", "30 v 3", "15 pairs"])
def test_intervals_hold_the_delivered_models_score_on_new_patients(kind):
    held = pd.DataFrame([covered(kind, seed) for seed in range(24)])
    assert held.to_numpy().mean() >= 0.93
    assert held["auc"].sum() >= 21
