"""The short table that ends a run."""

import io
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table

from genequorum.report.results import Result, with_interval


def summary_text(results: Sequence[Result]) -> str:
    table = Table(box=None, pad_edge=False)
    for heading in ("recipe", "comparison", "verdict", "held-out AUC", "best baseline", "genes"):
        table.add_column(heading, overflow="fold")
    for result in results:
        baseline, genes = result.best_baseline, len(result.table("panels"))
        table.add_row(
            result.recipe,
            result.title,
            result.verdict["verdict"],
            with_interval(result.score("panel")) if result.frozen else "apparent only",
            f"{baseline[1]['value']:.2f} {baseline[0]}" if baseline else "",
            str(genes) if result.supported else f"{genes} unsupported",
        )
    text = io.StringIO()
    Console(file=text, width=120, markup=False, emoji=False, color_system=None).print(table)
    return "\n" + "\n".join(row.rstrip() for row in text.getvalue().splitlines())
