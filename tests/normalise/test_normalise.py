import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import rankdata
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from genequorum.cohort.cohort import Cohort
from genequorum.errors import InputError
from genequorum.normalise.edger import edger_engine
from genequorum.normalise.frozen import FrozenNormalisation
from genequorum.normalise.run import normalise
from genequorum.normalise.tmm import builtin_engine, untrimmed
from genequorum.rsession import require_r
from genequorum.source.scale import detect_scale
from genequorum.study.data import NormaliseSettings

ANY_VALUE = st.floats(-1e30, 1e30) | st.sampled_from([0, 1, 999, np.nan, np.inf])


def counts(seed=0, depths=(1,) * 60, genes=2000, level=3.0):
    rng = np.random.default_rng(seed)
    means = np.exp(rng.normal(level, 2, genes))[:, None] * rng.lognormal(np.log(depths), 0.25)
    return rng.poisson(means * rng.gamma(8, 1 / 8, means.shape)).astype(float)


def run(values, gene_type="", **settings):
    genes = pd.DataFrame(
        {"symbol": "", "gene_type": gene_type}, [f"g{n}" for n in range(len(values))]
    )
    samples = pd.DataFrame(index=[f"s{n}" for n in range(values.shape[1])])
    cohort = Cohort(values, genes, samples, samples, pd.DataFrame(), [])
    return normalise(cohort, NormaliseSettings(**settings))


def rows(values, genes):
    return values[[int(gene[1:]) for gene in genes]]


@given(st.lists(st.integers(0, 5), min_size=1, max_size=40), st.sampled_from([0.05, 0.3]))
def test_trimming_follows_average_ranks(values, share):
    ranks, low = rankdata(values), int(len(values) * share) + 1
    expected = (ranks >= low) & (ranks <= len(values) + 1 - low)
    np.testing.assert_array_equal(
        untrimmed(numbers := np.array(values, float), share, numbers.take), expected
    )


@pytest.mark.needs_r
@given(st.integers(0, 999), st.sampled_from([-3, 0, 5]), st.integers(2, 9), st.booleans())
def test_builtin_agrees_with_edger(seed, level, samples, fractional):
    values = counts(seed, (1,) * samples, 400, level) * (0.37 if fractional else 1)
    for ours, theirs in zip(builtin_engine(values)[:2], edger_engine(values)[:2], strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@pytest.mark.needs_r
def test_engines_give_one_matrix():
    values = counts()
    values[5, 3] = np.nan
    builtin, edger = run(values), run(values, engine="edger")
    np.testing.assert_allclose(builtin.matrix, edger.matrix, atol=1e-5)
    assert set(edger.summary["versions"]) >= {"R", "edgeR"}


def test_missing_r_gives_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    with pytest.raises(InputError, match="apt-get install r-base-core r-bioc-edger"):
        require_r(["edgeR"])


def test_filters_keep_a_gene_of_a_small_group_and_unknown_types():
    values = counts(depths=(1,) * 200)
    values[:4] = 0
    values[0, :10] = values[1, :9] = values[2, :50] = values[3, :50] = 500
    types = ["protein_coding"] * 2 + ["lncRNA", ""] + ["protein_coding"] * 1996
    result = run(values, types)
    assert list(result.genes["gene"][:2]) == list(result.genes["symbol"][:2]) == ["g0", "g3"]
    assert result.summary["genes_coding"] == 1999


def test_an_ordinary_cohort_gets_plain_tmm():
    values = counts()
    result = run(values)
    assert result.summary["thinned_to"] is None
    expected = builtin_engine(rows(values, result.genes["gene"]))[0]
    np.testing.assert_allclose(result.matrix, expected, atol=1e-5)


def null_auc(shallow, deep, ratio, depth):
    classes = np.repeat([0, 1], [shallow, deep])
    model = make_pipeline(SelectKBest(k=20), StandardScaler(), RidgeClassifier(10))
    scores = []
    for seed in range(4):
        result = run(counts(seed, np.where(classes, ratio, 1), 3000, level=1.5), depth=depth)
        scores += list(cross_val_score(model, result.matrix.T, classes, scoring="roc_auc"))
    return np.mean(scores)


@pytest.mark.parametrize("design", [(50, 50, 5), (50, 50, 10), (15, 85, 10), (85, 15, 8)])
def test_depth_does_not_become_signal(design):
    assert abs(null_auc(*design, "auto") - 0.5) < 0.11


def test_depth_would_become_signal_without_thinning():
    assert null_auc(50, 50, 10, "keep") > 0.7


def test_a_failed_library_does_not_thin_the_rest():
    assert run(counts(depths=(1,) * 57 + (0.005,) * 3)).summary["thinned_to"] is None


@pytest.mark.parametrize("depths", [(1,) * 60, (1, 8) * 30])
def test_frozen_counts_match_training_and_treat_each_sample_alone(depths):
    values = counts(depths=depths)
    result = run(values)
    frozen = FrozenNormalisation(**json.loads(json.dumps(result.frozen.to_dict())))
    values = rows(values, frozen.genes)
    together = frozen.apply(values)
    assert np.abs(together - result.matrix).max() < 0.1
    np.testing.assert_array_equal(frozen.apply(values[:, [7]]), together[:, [7]])
    values[::10] = np.nan
    partial = frozen.apply(values)
    np.testing.assert_array_equal(np.isnan(partial), np.isnan(values))
    assert np.abs(np.nanmedian(partial - together, axis=0)).max() < 0.05
    profiles = np.log1p(np.nan_to_num(values))
    assert np.abs(profiles - np.log1p(frozen.reference)[:, None]).mean(axis=0).min() > 0.1


def vital_signs():
    return np.random.default_rng(2).normal([60, 130, 200, 80, 95], 9, (60, 5)).T


def scales():
    rng, whole = np.random.default_rng(1), counts()
    rates = whole / rng.lognormal(0.7, 0.7, (2000, 1))
    arrays = rng.lognormal(5, 1.5, (2000, 1)) * rng.lognormal(0, 0.4, whole.shape)
    shared_reads = (rng.random((2000, 1)) < 0.5) * rng.random(whole.shape)
    answers = np.vstack([rng.integers(20, 90, (1, 60)), rng.integers(1, 9, (20, 60))])
    gaps, loading = rng.random(whole.shape) < 0.15, rng.lognormal(0, 0.8, 60)
    return {
        "counts": ("counts", whole),
        "a few genes' counts": ("counts", counts(genes=12, level=5)),
        "RSEM": ("counts", whole + shared_reads * (whole > 0)),
        "tximport": ("counts", whole * rng.lognormal(0, 0.1, whole.shape)),
        "TPM": ("linear", rates / rates.sum(axis=0) * 1e6),
        "FPKM": ("linear", rates / 20),
        "intensities": ("linear", arrays),
        "whole intensities below zero": ("linear", (arrays - 80).round()),
        "floored intensities": ("linear", arrays.round().clip(100, 16000)),
        "protein intensities": ("linear", np.where(gaps, np.nan, arrays * 1e3 * loading)),
        "whole protein intensities": ("linear", np.where(gaps, 0, arrays * 300).round()),
        "whole intensities without gaps": ("linear", (arrays * 1e5).round()),
        "a hundred genes' counts": ("counts", whole[:100]),
        "logged proteins": ("as_is", np.log2(arrays) + 20),
        "Ct": ("as_is", np.minimum(40, 38 - np.log2(arrays[:48]))),
        "logged": ("as_is", np.log2(whole + 1)),
        "z-scores": ("as_is", rng.normal(size=whole.shape)),
        "clinical": ("as_is", np.vstack([whole[:8] + 100, answers[1:2] > 4])),
        "vital signs": ("as_is", np.vstack([vital_signs().round()[:3], vital_signs()[3:]])),
        "questionnaire": ("as_is", answers.astype(float)),
    }


@pytest.mark.parametrize("kind", scales())
def test_scale_is_detected_and_frozen(kind):
    scale, values = scales()[kind]
    assert (detect_scale(values).scale, detect_scale(values).settled) == (scale, True)
    if scale != "counts":
        result = run(values)
        again = result.frozen.apply(rows(values, result.frozen.genes))
        np.testing.assert_allclose(again, result.matrix, rtol=1e-6)
        assert result.summary["logged"] == (
            kind not in ("questionnaire", "clinical", "vital signs")
        )


IN_DOUBT = {
    "whole clinical values": vital_signs().round(),
    "whole array intensities": (counts() * 1.3 + vital_signs()[0]).round(),
    "Ct with a code for failure": np.where(counts(genes=48) < 3, 999, vital_signs()[0] / 3),
}


@pytest.mark.parametrize("kind", IN_DOUBT)
def test_a_scale_in_doubt_is_asked_for(kind):
    assert not detect_scale(IN_DOUBT[kind]).settled
    with pytest.raises(InputError, match="Set `scale`"):
        run(IN_DOUBT[kind])
    assert run(IN_DOUBT[kind], scale="linear").summary["scale"] == "linear"


@pytest.mark.filterwarnings("error")
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=0), elements=ANY_VALUE))
def test_any_values_get_a_judgement(values):
    assert detect_scale(values).scale in ("counts", "linear", "as_is")


def test_rare_features_go_but_those_of_one_class_stay_with_their_gaps():
    values = np.random.default_rng(0).normal(24, 1, (50, 40))
    values[0, 9:] = values[1, 20:] = values[2, 20:] = np.nan
    values[2, :20] = 22
    result = run(values)
    assert list(result.genes["gene"][:2]) == ["g1", "g2"]
    assert np.isnan(result.matrix[:2, 20:]).all()
    assert run(values, min_samples=9).genes["gene"][0] == "g0"


def test_the_user_can_set_the_scale():
    values = counts(genes=50)
    result = run(values, scale="linear")
    expected = np.log2(rows(values, result.genes["gene"]) + 1)
    np.testing.assert_allclose(result.matrix, expected, rtol=1e-6)


def test_negative_counts_are_refused():
    values = counts()
    values[3, 1] = -2
    with pytest.raises(InputError, match=r"negative counts .* 'g3' is -2 in sample 's1'"):
        run(values)


def test_saved_matrix_keeps_gaps_and_drops_constant_genes(tmp_path):
    run(np.array([[1, 1, np.nan], [1, np.nan, 3], [np.nan] * 3, [4, 5, 6]])).save(tmp_path)
    matrix = np.load(tmp_path / "matrix.npy")
    assert matrix.dtype == np.float32
    assert matrix.flags.c_contiguous
    np.testing.assert_array_equal(matrix, [[1, np.nan, 3], [4, 5, 6]])
    assert list(pd.read_parquet(tmp_path / "genes.parquet")["gene"]) == ["g1", "g3"]
    assert list(pd.read_parquet(tmp_path / "samples.parquet")["median"]) == [2.5, 5, 4.5]
