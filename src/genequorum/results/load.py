"""A results folder as DataFrames. Users, figures, the report and the workbook all read this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from genequorum.artifacts import read_json, write_tsv
from genequorum.errors import InputError
from genequorum.results.layout import ABOUT, ABOUT_GENE_SETS, TABLES, WRITTEN, table_paths

# These stay text even where a gene, a class or a sample is called `NA` or `01`.
TEXT = (
    *("recipe", "comparison", "cohort", "sample", "patient", "confounder", "name", "reason"),
    *("model", "method", "classifier", "variant", "selector", "fitness", "library", "pathway"),
    *("gene", "symbol", "gene_list", "substitutes", "genes_missing", "pathways"),
    *(
        "panel_genes",
        "consensus_genes",
        "leading_edge",
        "test",
        "caution",
        "direction",
        "list",
        "column",
    ),
    *("classes", "class", "in_class", "positive", "truth", "prediction"),
    *("external", "step", "characteristic"),
)
TEXT_IN = {"enrichment": ["genes"], "characteristics": ["level"]}  # elsewhere they are numbers


def directions(table: pd.DataFrame) -> pd.Series:
    """Of genes or pathways, such as `up in Tumour`. A panel's reference genes are `steady`."""
    words = table["direction"] + " in " + table["in_class"]
    return words.mask(table["reference"], "steady") if "reference" in table else words


def write_tables(folder: Path, tables: Mapping[str, pd.DataFrame], **keys: str) -> None:
    """Each of `keys` becomes a leading column."""
    for path, table in zip(table_paths(tables), tables.values(), strict=True):
        write_tsv(folder / path, table.assign(**keys)[[*keys, *table]])


def read_table(path: Path) -> pd.DataFrame:
    text = dict.fromkeys([*TEXT, *TEXT_IN.get(path.stem, [])], str)
    table = pd.read_csv(path, sep="\t", dtype=text, keep_default_na=False, na_values=[""])
    if "error" in table:  # the predictions of a measured value
        table = table.astype({"truth": float, "prediction": float})
    return table.fillna(
        {name: "" for name in table.select_dtypes(exclude="number") if name in text}
    )


class Results:
    """Each table is an attribute named after its file, such as `panels` or `confounders`."""

    metrics: pd.DataFrame
    panels: pd.DataFrame
    verdicts: pd.DataFrame
    predictions: pd.DataFrame

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        paths = zip(TABLES, table_paths(TABLES), strict=True)
        self.paths = {name: folder / path for name, path in paths if self.holds(path)}

    def holds(self, path: str) -> bool:
        """Whether a run wrote this table. A user's file may have the same name."""
        record = self.folder / WRITTEN
        return (self.folder / path).is_file() and (not record.exists() or path in read_json(record))

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in (paths := vars(self).get("paths", {})):
            raise AttributeError(f"These results have no table {name!r}, only: {', '.join(paths)}.")
        return vars(self).setdefault(name, read_table(paths[name]))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.paths]

    def __repr__(self) -> str:
        return f"Results in {self.folder}: {', '.join(self.paths)}"

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in self.paths}

    @cached_property
    def about(self) -> dict[str, Any]:
        """How the cohort was read and normalised, with notes, releases and checksums."""
        sets: dict[str, Any] = {"enrichment": [], "missing_gene_sets": {}}
        if self.holds(ABOUT_GENE_SETS):
            sets = read_json(self.folder / ABOUT_GENE_SETS)
        return read_json(self.folder / ABOUT) | sets

    @cached_property
    def comparisons(self) -> list["ComparisonResults"]:
        keys = self.verdicts[["recipe", "comparison"]].to_numpy()
        return [ComparisonResults(recipe, comparison, self) for recipe, comparison in keys]


@dataclass(frozen=True)
class ComparisonResults:
    """One recipe on one comparison."""

    recipe: str
    comparison: str
    study: Results
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False, compare=False)

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            whole = getattr(self.study, name)
            own = (whole["recipe"] == self.recipe) & (whole["comparison"] == self.comparison)
            self._tables[name] = whole[own].drop(columns=["recipe", "comparison"])
        return self._tables[name].copy()

    @cached_property
    def verdict(self) -> pd.Series:
        return self.table("verdicts").iloc[0]

    @property
    def kind(self) -> str:
        """`classes`, `survival` or `value`."""
        return self.verdict.get("outcome", "classes")

    @cached_property
    def headline(self) -> str:
        """The metric that leads."""
        return self.table("metrics")["metric"].iloc[0]

    @property
    def supported(self) -> bool:
        return self.verdict["support"] == "supported"

    @cached_property
    def classes(self) -> list[str]:
        return self.table("samples_used")["class"].tolist()

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self.table("metrics").set_index(["estimate", "model", "metric"])

    @cached_property
    def estimates(self) -> list[str]:
        """The one that may be a headline comes first."""
        return self.metrics.index.unique("estimate").tolist()

    @property
    def frozen(self) -> bool:
        """Only a model with a held-out score is saved."""
        return "held_out" in self.estimates

    @property
    def tested_externally(self) -> bool:
        return "validation" in self.study.paths and len(self.table("validation")) > 0

    @property
    def card(self) -> str:
        return (self.study.folder / "cards" / self.recipe / f"{self.comparison}.txt").read_text(
            "utf-8"
        )

    def score(self, model: str, metric: str = "", estimate: str = "held_out") -> pd.Series | None:
        key = (estimate, model, metric or self.headline)
        return self.metrics.loc[key] if key in self.metrics.index else None

    def models(self, estimate: str, metric: str = "") -> pd.DataFrame:
        """A row for each model, in the order that they were scored."""
        own = self.table("metrics")
        return own[
            (own["estimate"] == estimate) & (own["metric"] == (metric or self.headline))
        ].set_index("model")

    @cached_property
    def simple_methods(self) -> pd.DataFrame:
        """The held-out scores of the baselines and of any published signatures."""
        return self.models("held_out").query(
            "role in ('baseline', 'signature') and classifier == ''"
        )

    @cached_property
    def best_baseline(self) -> pd.Series | None:
        simple = self.simple_methods
        return simple.loc[simple["value"].idxmax()] if len(simple) else None

    @cached_property
    def held_out_twin(self) -> "ComparisonResults | None":
        """These results if they have a held-out score; else the same comparison's that have."""
        others = [one for one in self.study.comparisons if one.comparison == self.comparison]
        ranked = [self, *sorted(others, key=lambda one: one.recipe != "panel")]
        return next((one for one in ranked if one.score("panel") is not None), None)


def load_results(folder: str | Path) -> Results:
    """Open the results folder of a finished run. Tables are read when they are first used."""
    results = Results(Path(folder).absolute())
    if "verdicts" not in results.paths:
        raise InputError(f"{folder} holds no results. Give the `out` folder of a finished run.")
    return results
