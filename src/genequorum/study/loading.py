"""Read study files, and say plainly what is wrong with one."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from genequorum.decoding import decode
from genequorum.errors import InputError
from genequorum.study.schema import Study

LARGEST_FILE = 1_000_000
BLANKS = ("", "~", "null")


def without_blanks(content: Any) -> Any:
    if isinstance(content, dict):
        own = {key: without_blanks(value) for key, value in content.items()}
        # The loader that keeps values as text does not apply YAML's merge key.
        return own.pop("<<") | own if isinstance(own.get("<<"), dict) else own
    if isinstance(content, list):
        # In a list, `null` can only be a name, such as a knock-out's class.
        return [value if value == "null" else without_blanks(value) for value in content]
    return None if content in BLANKS else content


def read_settings(path: Path) -> dict[str, Any]:
    """Every value stays text until the schema types it, so a class named `no` or `01` survives."""
    if not path.is_file():
        raise InputError(f"{path}: no such study file. `genequorum init` writes one.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path} is larger than 1 MB, so it is not a study file.")
    # Text pasted from a web page has no-break spaces.
    text = decode(path.read_bytes(), path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        content = without_blanks(YAML(typ="base", pure=True).load(text))
    except YAMLError as error:
        cause = str(error).replace('in "<unicode string>", ', "").split("\n\nTo suppress")[0]
        raise InputError(f"{path} is not valid YAML (indent with spaces):\n{cause}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no settings. `genequorum init` writes an example.")
    return content


def overlay(below: Any, above: Any) -> Any:
    if not (isinstance(below, Mapping) and isinstance(above, Mapping)):
        return above
    return {**below, **{key: overlay(below.get(key), value) for key, value in above.items()}}


def sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from sections_in(inner)


def keys_at(place: Sequence[str | int]) -> list[str]:
    section: type[BaseModel] = Study
    for key in place:
        if field := section.model_fields.get(str(key)):
            section = next(sections_in(field.annotation), section)
    return list(section.model_fields)


def suggest(name: str, known: Sequence[str]) -> str:
    close = difflib.get_close_matches(name.strip().lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(known)}."


def explain(error: ErrorDetails) -> tuple[str, str]:
    """The place and the problem."""
    # Pydantic also names the branch of a union that it tried.
    parts = [str(part) for part in error["loc"]]
    branches = [i for i, part in enumerate(parts) if "[" in part or part.startswith("constrained")]
    place = ".".join(parts[: min(branches, default=len(parts))]) or "the study"
    if error["type"] == "extra_forbidden":
        return place, f"unknown key. {suggest(parts[-1], keys_at(error['loc'][:-1]))}"
    if error["type"] == "missing":
        return place, "is required. Add it."
    if error["type"] == "model_type":
        return place, f"needs indented keys below it: {', '.join(keys_at(error['loc']))}."
    given = "" if isinstance(error["input"], dict) else f" (given: {error['input']!r:.80})"
    return place, error["msg"].removeprefix("Value error, ") + given


def validate_study(content: Mapping[str, Any], folder: Path, origin: str) -> Study:
    try:
        return Study.model_validate(content, context={"folder": folder})
    except ValidationError as invalid:
        problems = dict(explain(error) for error in reversed(invalid.errors()))
        lines = [f"{origin}: {place}: {problem}" for place, problem in reversed(problems.items())]
        raise InputError("\n".join(lines)) from None


def load_study(paths: Sequence[Path | str], changes: Mapping[str, Any] | None = None) -> Study:
    """Later files, then `changes`, are laid over the first file, whose folder anchors paths."""
    content: dict[str, Any] = {}
    for path in paths:
        content = overlay(content, read_settings(Path(path)))
    first = Path(paths[0])
    return validate_study(overlay(content, changes or {}), first.absolute().parent, str(first))
