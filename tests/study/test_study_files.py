import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from genequorum.errors import InputError
from genequorum.layout import PACKAGE, workflow_root
from genequorum.study.loading import load_study
from genequorum.study.reference import reference_page
from genequorum.workflow.checks import check_steps
from genequorum.workflow.fingerprint import code_fingerprint, read_module

ROOT = workflow_root()
BASE = "source: {expression: x.tsv}\ncohort: {label: group}\n"


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
        study = load_study([tmp_path / "study.yaml"])
        for recipe in study.recipes.values():
            check_steps(recipe, study)
        return study

    return load_text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sede: 1", "sede: unknown key. Did you mean `seed`"),
        ("recipes: {a: {search: {evaluation: 5}}}", "recipes.a.search.evaluation: .*`evaluations`"),
        ("recipes: {a: {consensus: {size: big}}}", "recipes.a.consensus.size: .*'big'"),
        ("recipes: {a: {search: {selectors: [gaa]}}}", "Unknown selector 'gaa'"),
        ("recipes: {a: {search: {selectors: {ga: {mutation: 2}}}}}", "mutation must be"),
        ("recipes: {a: {search: {fitness: [os.system]}}}", "Unknown classifier"),
        ("recipes: {a/b: }", "recipes.a/b"),
        ("seed: 1\nseed: 2", 'duplicate key "seed"'),
        ("normalise:\n\tscale: counts", "indent with spaces"),
        ("normalise: counts", "normalise: needs indented keys"),
        ("format: 2", "format"),
    ],
)
def test_a_fault_is_named_with_its_place(load, text, message):
    with pytest.raises(InputError, match=message):
        load(BASE + text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_values_stay_as_typed(load, tmp_path, encoding):
    text = "name: Étude\r\nsource: {expression: x.tsv}\r\ncohort:\r\n  label: 1\r\n"
    study = load(text + "  classes: [no, 01, 1.10, None, 2020-01-01]\r\n", encoding)
    assert study.cohort.classes == ["no", "01", "1.10", "None", "2020-01-01"]
    assert (study.name, study.source.expression) == ("Étude", tmp_path / "x.tsv")


def test_shared_settings_can_be_merged_in(load):
    study = load(
        BASE + "recipes:\n  a: &a {impute: knn, average: macro}\n  b: {<<: *a, impute: mode}"
    )
    assert (study.recipes["b"].impute, study.recipes["b"].average) == ("mode", "macro")


def test_overrides_apply_to_comparisons_that_hold_their_classes():
    files = [ROOT / "config.yaml", ROOT / "studies/luad_error_reading.yaml"]
    published = load_study(files).recipes["published"]
    healthy = published.for_classes(["Healthy", "Stage II"])
    stages = published.for_classes(["Stage I", "Stage II"])
    assert (healthy.search.rounds, healthy.search.evaluations) == (20, 5000)
    assert (healthy.consensus.thresholds, healthy.consensus.most_frequent["sa"]) == ([5, 4], 935)
    assert (stages.search.rounds, stages.baselines.correlation) == (1, 60)


@pytest.mark.parametrize(
    "files",
    [
        ["config.yaml", "studies/luad_from_tables.yaml"],
        ["studies/colorectal_cem_th.yaml", "studies/colorectal_stand_in.yaml"],
        ["studies/luad_outside.yaml"],
        ["studies/symptoms_goa_knn.yaml"],
        ["studies/uci_svm_smote.yaml"],
        ["resources/study.yaml"],
        ["tests/formats/study_1.yaml"],
    ],
    ids=lambda files: Path(files[-1]).stem,
)
def test_shipped_and_released_studies_load(files):
    study = load_study([ROOT / name for name in files])
    for recipe in study.recipes.values():
        check_steps(recipe, study)
    assert study.source.expression.is_absolute()


def test_the_reference_page_is_current():
    page = (ROOT / "docs" / "study-file.md").read_text(encoding="utf-8")
    assert page.strip() == reference_page().strip(), "run `make docs`"


def test_a_search_depends_on_the_kernels_but_not_on_the_report(monkeypatch):
    def after_editing(name):
        def edited(path):
            text, used = read_module(path)
            return text + "#" * (path == PACKAGE / name), used

        monkeypatch.setattr("genequorum.workflow.fingerprint.read_module", edited)
        return [code_fingerprint(ROOT / "scripts" / f"{job}.py") for job in ("search", "report")]

    search, report = after_editing("")
    assert after_editing("search/fitness/svm.py")[0] != search
    assert after_editing("report/templates/report.css")[0] == search
    assert after_editing("report/templates/report.css")[1] != report


@pytest.mark.parametrize("name", ["python", "r"])
def test_the_conda_environments_list_the_packages_libraries(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"].get(name, [])
    listed = YAML().load(ROOT / "envs" / f"{name}.yaml")["dependencies"][-1]["pip"]
    assert listed == [line for line in declared if not line.startswith("snakemake")]


def test_a_class_can_be_called_null(load):
    study = load("source: {expression: x.tsv}\ncohort: {label: gene, classes: [WT, null]}")
    assert study.cohort.classes == ["WT", "null"]
