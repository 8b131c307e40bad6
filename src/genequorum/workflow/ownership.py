"""Whose results a folder holds: an edited study reruns in place, and another one is refused."""

import os
import shutil
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from genequorum.artifacts import read_json, write_json
from genequorum.errors import InputError
from genequorum.results.layout import WRITTEN, table_paths
from genequorum.study.schema import Study
from genequorum.workflow.folder import RESOLVED, WORK, is_occupied

OWNER = f"{WORK}/owner.json"


def identity(study: Study, files: Sequence[Path | str] | None) -> dict[str, Any]:
    """Paths start from the results, so that a project can be moved."""

    def relative(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: relative(value) for key, value in part.items()}
        if isinstance(part, list | tuple):
            return [relative(value) for value in part]
        return (
            os.path.relpath(part.resolve(), study.out.resolve()) if isinstance(part, Path) else part
        )

    settings = relative(study.model_dump(exclude={"out", "services"}, exclude_defaults=True))
    origin = {key: own for key, own in settings.get("source", {}).items() if key != "genes"}
    origin |= {name: own["source"] for name, own in settings.get("cohorts", {}).items()}
    question = {"source": origin, "label": ", ".join(study.question.outcome_columns)}
    return {"files": files and relative([*map(Path, files)]), "settings": settings} | question


def places(source: dict[str, Any]) -> set[str]:
    """Where a source's values are, however it is told to read them."""
    gdc, series = source.get("gdc", {}), source.get("geo", {}).get("series", [])
    return set(
        filter(None, [source.get("expression"), gdc.get("project"), gdc.get("folder"), *series])
    )


def is_another(old: dict[str, Any], new: dict[str, Any], out: Path, by_flags: bool) -> bool:
    same_question = (old["source"], old["label"]) == (new["source"], new["label"])
    if old["settings"] == new["settings"] or (by_flags and not same_question):
        return not same_question
    if old["files"] is None:
        return places(old["source"]).isdisjoint(places(new["source"]))
    renamed = same_question and not any((out / name).exists() for name in old["files"][-1:])
    return old["files"] != new["files"] and not renamed


def adopt(study: Study, files: Sequence[Path | str], by_flags: bool = False) -> None:
    """`by_flags` says that flags, which nobody edits, name the data or the label."""
    out, new, old = study.out, identity(study, files), None
    if (out / OWNER).exists():
        old = read_json(out / OWNER)
    elif (out / RESOLVED).exists():  # the first release kept only this
        old = identity(Study(**read_json(out / RESOLVED)), None)
    has_results = (out / "report.html").exists() or is_occupied(out / "models")
    if old and has_results and is_another(old, new, out, by_flags):
        named = f" ({Path(old['files'][-1]).name}, label {old['label']!r})" if old["files"] else ""
        raise InputError(
            f"{out} holds the results of a different study{named}, which this run would replace. "
            "Choose another results folder (`out`, or --out), or edit that study's file."
        )
    write_json(out / OWNER, new)


def written_tables(out: Path) -> list[str]:
    if (out / WRITTEN).exists():
        return read_json(out / WRITTEN)
    return table_paths(table.stem for table in (out / WORK / "tables").glob("*.parquet"))


def make_room(out: Path, tables: Collection[str]) -> None:
    """Set aside any file of the user's that has the name of a table which is new to this folder."""
    written = written_tables(out)
    for path in (out / name for name in tables if name not in written and (out / name).exists()):
        names = (path.with_stem(f"{path.stem}.yours{number or ''}") for number in count())
        kept = path.rename(next(name for name in names if not name.exists()))
        print(f"This run writes {path.name}, so your file of that name is now {kept}.")
    write_json(out / WRITTEN, sorted({*written, *tables}))


def release_unwritten(out: Path) -> None:
    """A run that ended early has no claim on the names of tables that it never wrote."""
    write_json(out / WRITTEN, [name for name in written_tables(out) if (out / name).exists()])


def remove_outdated(
    out: Path, tables: Collection[str], units: Collection[str], frozen: Collection[str]
) -> None:
    """Delete what earlier runs wrote for tables, comparisons and models that the study has lost."""
    for name in set(written_tables(out)) - set(tables):
        (out / name).unlink(missing_ok=True)
    write_json(out / WRITTEN, sorted(tables))
    for unit in ("/".join(folder.parts[-2:]) for folder in (out / WORK / "recipes").glob("*/*/")):
        if unit not in frozen:
            (out / f"models/{unit}.json").unlink(missing_ok=True)
            (out / f"cards/{unit}.txt").unlink(missing_ok=True)
        if unit not in units:
            shutil.rmtree(out / f"figures/recipes/{unit}", ignore_errors=True)
