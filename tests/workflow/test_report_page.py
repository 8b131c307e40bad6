"""A study whose names are awkward, from its tables to the page, the workbook and predictions."""

import csv
import io
import re

import numpy as np
import openpyxl
import pytest
from pages import check_page, open_page
from running import TINY, genequorum, read, write_study
from sklearn.metrics import brier_score_loss

from genequorum import load_results
from genequorum.simulate import simulate_cohort

pytestmark = pytest.mark.xdist_group("awkward")
CLASSES = {"Healthy": "<b>x</b> $a^$", "Early": "=1+1", "Late": "a/b Stadium Ⅲ"}
GENES = ["<script>alert(1)</script>", "=1+1", "{=SUM(A1)}", "a/b"]
PUBLISHED = TINY | {
    "folds": TINY["folds"] | {"held_out": False},
    "consensus": {"thresholds": [1]},
    "final": {"classifiers": ["nb"]},
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    cohort = simulate_cohort(patients=80, genes=400, effect=2)
    best_expressed = cohort.counts.loc[cohort.planted["tumour"]].median(axis=1).nlargest(4).index
    names = dict(zip(best_expressed, GENES, strict=True))
    cohort.counts.rename(index=names, inplace=True)
    cohort.samples["group"] = cohort.samples["group"].map(CLASSES)
    cohort.samples["age"] = range(len(cohort.samples))
    cohort.samples["ward"] = cohort.samples["group"].str[0]
    cohort.save(folder)
    # The array is of other patients than the training cohort, which `keep` limits.
    cohort.samples["study"] = [
        "array" if name > "P050" else "own" for name in cohort.samples["patient"]
    ]
    cohort.samples.to_csv(folder / "samples.tsv", sep="\t", index=False)
    # The same kind of cohort on another platform: logged, with only some of the genes.
    logged = np.log2(cohort.counts.iloc[::2] + 1) * 0.8 + 0.123
    logged.to_csv(folder / "array.tsv", sep="\t")
    (folder / "pathways.txt").write_text("Simulated tumour pathway\nSimulated stage pathway\n")
    study = write_study(
        folder,
        name="<i>Study</i> {a}",
        cohort={
            "label": "group",
            "covariates": ["age"],
            "confounders": ["ward"],
            "keep": {"study": "own"},
        },
        comparisons="all",
        recipes={
            "panel": TINY
            | {"genes": {"include": GENES}, "consensus": {"size": 14}}
            | {"folds": {"count": 3, "repeats": 2}},
            "published": PUBLISHED,
        },
        enrichment={"gene_sets": ["gene_sets.gmt"], "pathways_of_interest": "pathways.txt"},
        validation={
            name: {
                "source": {"expression": table, "samples": "samples.tsv"},
                "cohort": {"label": "group", "keep": {"study": name}},
            }
            for name, table in (("array", "array.tsv"), ("own", "counts.tsv"))
        },
    )
    genequorum("run", study)
    return folder / "results"


@pytest.fixture
def page(out, browser):
    page = open_page(browser, out)
    yield page
    assert page.faults == []
    page.close()


def table(page, name):
    return page.locator(f'.table[data-name="panel.all_classes.{name}"]')


def downloaded(page, control):
    """By the keyboard alone."""
    control.focus()
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    return download.value.path().read_bytes()


def cells(text):
    return list(csv.reader(io.StringIO(text), delimiter="\t"))


@pytest.mark.needs_browser
def test_the_page_fits_a_phone_and_paper_and_keeps_text_as_text(out, browser, page):
    text = check_page(browser, out)
    assert all(name in text for name in [*CLASSES.values(), *GENES, "<i>Study</i>"])
    assert page.locator("b, i, script").count() == 1
    assert page.locator("figcaption strong", has_text="All 3 classes (group)").count() > 15
    assert page.locator("#tripod tbody tr").count() == 52
    methods = page.inner_text("#methods")
    said = (
        "study is not kept",
        "2 × 3-fold",
        "permutations was 99",
        "covariates (age)",
        "array came",
    )
    assert [words for words in said if words not in methods] == []


@pytest.mark.needs_browser
def test_the_first_screen_says_how_useful_each_recipe_is(out, page):
    panel, published = page.locator(".glance tbody tr").all_inner_texts()
    found = load_results(out).classes.query("estimate == 'held_out' and model == 'panel'")
    for own in found.to_dict("records"):
        assert f"{own['sensitivity']:.0%} of {own['class']}" in panel
    assert "simple method" in panel
    assert re.search(r"External: array AUC .* after calibration", panel)
    assert all(f"{check}: " in panel for check in ("Added value", "Confounders", "Pathways"))
    assert "panel untested" in published and "optimistic" in published
    assert "ward may explain this result" in page.inner_text(".alert")
    assert "do not rely on it" in page.inner_text("#glance")
    assert "maybe confounded" in panel and "biomarkers" in panel
    assert "Simulated stage pathway" in table(page, "biomarkers").inner_text()


@pytest.mark.needs_browser
def test_tables_sort_filter_and_unfold(page):
    genes = table(page, "genes")
    genes.get_by_role("button", name="Rank").dblclick()
    assert genes.locator("tbody td:nth-child(2)").all_inner_texts()[:2] == ["14", "13"]
    genes.get_by_role("searchbox").fill("a/b stadium ⅲ nothing")
    assert genes.locator("tbody tr:visible").count() == 0
    assert "No row matches" in genes.get_by_role("status").inner_text()
    genes.get_by_role("searchbox").fill(" {= sum ")
    assert genes.locator("tbody tr:visible").count() == 1

    patients = table(page, "patients")
    wrong = patients.locator("tbody td:nth-child(5)").all_text_contents()
    assert wrong == sorted(wrong, reverse=True)
    assert patients.locator("tbody tr:visible").count() == 25
    patients.get_by_role("button", name="Show all").click()
    assert patients.locator("tbody tr:visible").count() == len(wrong)


@pytest.mark.needs_browser
def test_what_is_taken_away_is_whole_and_holds_no_formula(out, page):
    figure = page.locator("figure", has_text="leading panel genes in every sample").first
    saved = out / "figures/recipes/panel/all_classes/heat_map.pdf"
    assert downloaded(page, figure.get_by_role("link", name="PDF")) == saved.read_bytes()
    heat = cells(downloaded(page, figure.get_by_role("link", name="Data")).decode())
    assert len(heat) == 1 + len(read(saved.with_suffix(".tsv")))
    genes = table(page, "genes")
    rows = cells(downloaded(page, genes.get_by_role("button", name="Download")).decode())
    assert len(rows) == 15
    for own in (heat, rows):
        texts = {cell for row in own for cell in row if not re.fullmatch(r"-[.\d]+(e-\d+)?", cell)}
        assert {"'=1+1", GENES[0]} <= texts
        assert not [cell for cell in texts if cell.startswith(tuple("=+-@"))]

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator(".glance").get_by_role("button", name="Copy").first.click()
    page.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines() == [row[0] for row in rows[1:]]


@pytest.mark.needs_browser
def test_a_link_or_a_reload_opens_its_comparison_and_the_menu_follows(out, browser):
    page = open_page(browser, out, "#published.all_classes.scores")
    heading = page.locator('[id="published.all_classes.scores"]')
    assert 0 < heading.bounding_box()["y"] < 100
    assert page.locator("nav").bounding_box()["y"] == 0
    page.wait_for_function("document.querySelector('select').value == 'published.all_classes'")
    assert page.inner_text("nav [aria-current]") == "Results"

    page = open_page(browser, out)
    page.locator(".comparison > summary").last.click()
    page.reload()
    assert page.locator(".comparison").last.get_attribute("open") is not None


@pytest.mark.filterwarnings("ignore:The y_prob values")  # they are rounded to six digits
def test_a_quantity_has_one_value(out):
    results = load_results(out)
    result, flow = results.comparisons[0], results.sample_flow
    classes = result.table("classes").query("estimate == 'held_out' and model == 'panel'")
    for metric in ("precision", "sensitivity", "f_measure"):
        assert classes[metric].mean() == pytest.approx(result.score("panel", metric)["value"], 1e-5)
    counts, sizes = classes.filter(like="called "), result.table("samples_used")["samples"].tolist()
    assert (counts.dtypes == "int64").all()
    assert counts.sum(axis=1).tolist() == sizes
    assert flow.query("step == 'in class'")["samples"][:3].tolist() == sizes
    for _, own in flow.query("step != 'in class'").groupby(["recipe", "cohort"]):
        assert own["samples"].iloc[0] == own["samples"].iloc[1:].sum()
    folds = result.table("predictions").dropna(subset="fold").groupby(["repeat", "fold"])
    names = sorted(result.classes)
    each = [brier_score_loss(own["truth"], own[[f"p_{n}" for n in names]]) for _, own in folds]
    assert result.score("panel", "brier")["value"] == pytest.approx(np.mean(each), abs=1e-5)


def test_the_workbook_holds_text_and_no_formula(out):
    workbook = openpyxl.load_workbook(out / "results.xlsx")
    cells = [cell for sheet in workbook for row in sheet for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert {*GENES, *CLASSES.values()} <= {cell.value for cell in cells}


def test_the_tables_keep_their_contract(out):
    metrics, panels = read(out / "metrics.tsv"), read(out / "panels.tsv")
    assert " ".join(metrics.columns[:8]).split() == [
        *("recipe", "comparison", "model", "estimate", "metric", "value", "low", "high")
    ]
    held_out = metrics.query("estimate == 'held_out'")
    assert {"panel", "borda", "majority", "t_test", "clinical"} <= set(held_out["model"])
    assert held_out.eval("low <= value <= high").all()
    assert list(panels.columns[:6]) == ["recipe", "comparison", "gene", "symbol", "rank", "votes"]
    assert set(read(out / "verdicts.tsv")["classes"][0].split(";")) == set(CLASSES.values())
    assert [path.name for path in (out / "models" / "panel").iterdir()] == ["all_classes.json"]
    assert (out / "figures/recipes/panel/all_classes/roc.pdf").exists()


def test_training_samples_are_no_external_cohort_and_absent_genes_need_bridging(out):
    table = read(out / "tables" / "validation.tsv").query("metric == 'auc'")
    frozen, bridged = table.to_dict("records")
    assert (frozen["cohort"], bridged["cohort"]) == ("array", "array")
    assert "`predict` stops" in frozen["alignment"]
    assert bridged["procedure"] == "bridged"
    assert bridged["value"] > 0.85
    assert int(bridged["genes_found"].split()[0]) + len(bridged["genes_missing"].split(";")) == 14
