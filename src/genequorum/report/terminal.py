"""The short table that ends a run."""

import io

from rich.console import Console
from rich.table import Table

from genequorum.report.names import metric_name, title, with_interval
from genequorum.results.load import Results


def summary_text(results: Results) -> str:
    table = Table(box=None, pad_edge=False)
    metric = metric_name(results.comparisons[0].headline)
    headings = (
        "recipe",
        "comparison",
        "positive",
        "verdict",
        f"held-out {metric}",
        "best baseline",
    )
    for heading in (*headings, "genes"):
        table.add_column(heading, overflow="fold")
    for result in results.comparisons:
        baseline, genes = result.best_baseline, len(result.table("panels"))
        table.add_row(
            result.recipe,
            title(result),
            result.verdict["positive"],
            result.verdict["verdict"],
            with_interval(result.score("panel")) if result.frozen else "apparent only",
            "" if baseline is None else f"{baseline['value']:.2f} {baseline.name}",
            str(genes) if result.supported else f"{genes} unsupported",
        )
    text = io.StringIO()
    Console(file=text, width=160, markup=False, emoji=False, color_system=None).print(table)
    rows = [row.rstrip() for row in text.getvalue().splitlines()]
    for result in results.comparisons:
        for own in result.table("added_value")[:1].itertuples():
            rows.append(
                f"{title(result)} ({result.recipe}) with covariates: {own.combined:.2f}; "
                f"covariates alone: {own.clinical:.2f}."
            )
    if missing := ", ".join(results.about["missing_gene_sets"]):
        rows.append(f"\nPathways were tested without {missing}. Run again to add what is missing.")
    return "\n" + "\n".join(rows)
