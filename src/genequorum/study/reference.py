"""Write the reference page from the schema: python -m genequorum.study.reference"""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from genequorum.study.loading import sections_in
from genequorum.study.schema import Study

INTRODUCTION = """\
# Study file reference

<!-- Generated from the schema by `make docs`. -->

A study is one YAML file; `genequorum init` writes a commented one. An unknown key is an error, and
a blank value means the default. Values need no quotes: a class named `no` or `01` stays text.
Several files given to `snakemake --configfile` are laid over one another, key by key.
"""


def descriptions(section: type[BaseModel]) -> dict[str, str]:
    """The docstring below each field. Pydantic can collect these, but at a cost to every job."""
    found = {}
    for owner in section.__mro__[: section.__mro__.index(BaseModel)]:
        (definition,) = ast.parse(inspect.getsource(owner)).body
        for field, text in pairwise(ast.iter_child_nodes(definition)):
            match field, text:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(words))):
                    found[name] = " ".join(words.split())
    return found


def choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [f"`{choice}`" for choice in get_args(annotation)]
    return [choice for inner in get_args(annotation) for choice in choices(inner)]


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    blank = field.default_factory or field.default in (None, [], {})
    if blank or any(sections_in(field.annotation)):
        return ""
    value = list(field.default) if isinstance(field.default, dict) else field.default
    return f"`{json.dumps(to_jsonable_python(value))}`".replace('"', "")


def describe(section: type[BaseModel], place: str, seen: dict[type, str]) -> Iterator[str]:
    """A table for this section, then one for each section below it that has none yet."""
    words, below = descriptions(section), []
    yield f"\n## {f'`{place}`' if place else 'Top level'}\n\n{inspect.getdoc(section)}\n"
    yield "| Key | Default | Meaning |\n|---|---|---|"
    for name, field in section.model_fields.items():
        meaning = words.get(name, "")
        if any(option not in meaning for option in choices(field.annotation)):
            meaning += f" Takes {', '.join(choices(field.annotation))}."
        for inner in sections_in(field.annotation):
            if inner not in seen:
                named = ".NAME" * (get_origin(field.annotation) is dict)
                seen[inner] = f"{place}.{name}{named}".lstrip(".")
                below.append(inner)
            meaning += f" See [`{seen[inner]}`](#{seen[inner].replace('.', '').lower()})."
        yield f"| `{name}` | {default(field)} | {meaning.strip()} |"
    for inner in below:
        yield from describe(inner, seen[inner], seen)


def reference_page() -> str:
    return INTRODUCTION + "\n".join(describe(Study, "", {}))


if __name__ == "__main__":
    print(reference_page())
