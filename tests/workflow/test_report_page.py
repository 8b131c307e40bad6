"""A study whose names are awkward, from its tables to the page, the workbook and predictions."""

import shutil

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import sync_playwright
from running import TINY, genequorum, read, write_study

from genequorum.simulate import simulate_cohort

pytestmark = pytest.mark.xdist_group("awkward")
CLASSES = {"Healthy": "<b>x</b> $a^$", "Early": "=1+1", "Late": "a/b Stadium Ⅲ"}
GENES = ["<script>alert(1)</script>", "=1+1", "{=SUM(A1)}", "a/b"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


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
        recipes={"panel": TINY | {"genes": {"include": GENES}, "consensus": {"size": 14}}},
        enrichment={"gene_sets": ["gene_sets.gmt"]},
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


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.mark.needs_browser
def test_the_page_is_offline_quiet_and_keeps_text_as_text(out, browser):
    page, events = browser.new_page(viewport={"width": 390, "height": 800}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or events.append(sent))
    page.goto((out / "report.html").as_uri())
    text = page.inner_text("body")
    assert events == []
    assert all(name in text for name in [*CLASSES.values(), *GENES, "<i>Study</i>"])
    assert "ward may explain this result" in text
    assert page.locator("b, i, script").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


@pytest.mark.needs_browser
def test_tables_sort_and_filter(out, browser):
    page = browser.new_page()
    page.goto((out / "report.html").as_uri())
    genes = page.locator(".table", has=page.get_by_role("button", name="Substitutes"))
    genes.get_by_role("button", name="Rank").dblclick()
    assert genes.locator("tbody tr td:first-child").all_inner_texts()[:2] == ["14", "13"]
    genes.get_by_role("searchbox").fill("a/b stadium ⅲ nothing")
    assert genes.locator("tbody tr:visible").count() == 0
    genes.get_by_role("searchbox").fill("{=sum")
    assert genes.locator("tbody tr:visible").count() == 1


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
    assert (out / "figures/recipes/panel/all_classes/roc.pdf").read_bytes().startswith(b"%PDF")


def test_training_samples_are_no_external_cohort_and_absent_genes_need_bridging(out):
    table = read(out / "tables" / "validation.tsv").query("metric == 'auc'")
    frozen, bridged = table.to_dict("records")
    assert (frozen["cohort"], bridged["cohort"]) == ("array", "array")
    assert "`predict` stops" in frozen["alignment"]
    assert bridged["procedure"] == "bridged"
    assert bridged["value"] > 0.85
    assert int(bridged["genes_found"].split()[0]) + len(bridged["genes_missing"].split(";")) == 14
