"""Matrices and data frames in R's .rds and .RData files, read without R."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from genequorum.errors import InputError
from genequorum.names import listed

VECTORS = ("INT", "REAL", "LGL", "STR")
EXPORTS = {
    "DGEList|DGEGLM|list": ("x$counts", "x$samples"),
    "EList|EListRaw": ("x$E", "x$targets"),
    "ExpressionSet": ("Biobase::exprs(x)", "Biobase::pData(x)"),
    "SummarizedExperiment|RangedSummarizedExperiment|SingleCellExperiment|DESeqDataSet"
    "|DESeqTransform": ("SummarizedExperiment::assay(x)", "SummarizedExperiment::colData(x)"),
    "Seurat": ('as.matrix(SeuratObject::LayerData(x, "counts"))', "x[[]]"),
    "dgCMatrix|dgTMatrix|dgeMatrix": ("Matrix::as.matrix(x)", "as.data.frame(x)"),
    "data.frame|matrix": ("x", "x"),
}
"""For each class, the R code that gives its values, and its table of samples."""


def read_r_table(path: Path, content: bytes, numeric: bool) -> pa.Table:
    """Row names come first, in a column without a name.

    Of several objects, the one table that is mostly `numeric`, or mostly not, is taken.
    """
    import rdata  # Slow to import, and seldom needed.

    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(content)
            convert = rdata.conversion.SimpleConverter(default_encoding=parsed.extra.encoding)
            objects = dict(_named(parsed.object, convert.convert))
            tables = {name: _table(own, convert.convert) for name, own in objects.items()}
            kinds = {name: _classes(own, convert.convert) for name, own in objects.items()}
    except Exception as error:  # rdata raises many kinds for what it does not know.
        load = f'x <- get(load("{path.name}")[1])' if content[:2] == b"RD" else _load(path, "")
        raise InputError(
            f"{path} is damaged, or holds an R object that only R can read "
            f"({error or type(error).__name__}). In R, run:\n    {load}; {_export([], numeric)}"
        ) from None
    found = {name: table for name, table in tables.items() if table is not None}
    if len(objects) > 1:
        found = {name: table for name, table in found.items() if _is_numeric(table) == numeric}
    if len(found) == 1:
        return found.popitem()[1]
    if not objects:
        raise InputError(f"{path} holds no objects. Save the table in it again.")
    likeliest = [*found] or sorted(kinds, key=lambda name: _code(kinds[name]) is None)
    name = likeliest[0]
    problem = f"an R object of class {kinds[name][0]}, not a plain matrix or data frame"
    if found:
        problem = f"several tables ({listed(found, 10)})"
    elif "matrix" in kinds[name] and len(objects) == 1:
        problem = "a matrix without column names, so set its `dimnames` first"
    raise InputError(
        f"{path} holds {problem}. In R, export the table with:\n"
        f"    {_load(path, name)}; {_export(kinds[name], numeric)}"
    )


def _named(stored: Any, convert: Any) -> Iterator[tuple[str, Any]]:
    """An .rds file holds one object without a name, and an .RData file a chain of named ones."""
    if stored.info.type.name not in ("LIST", "NILVALUE"):
        yield "", stored
    while stored.info.type.name == "LIST":
        yield str(convert(stored.tag)), stored.value[0]
        stored = stored.value[1]


def _attributes(stored: Any, convert: Any, *names: str) -> list[Any]:
    """Only these are converted, since the others can hold anything."""
    own = dict(_named(stored.attributes, convert)) if stored.attributes else {}
    return [convert(own[name]) if name in own else None for name in names]


def _classes(stored: Any, convert: Any) -> list[str]:
    stated, shape = _attributes(stored, convert, "class", "dim")
    plain = {"VEC": "list", "CLO": "function"}.get(stored.info.type.name, "vector")
    return [plain if shape is None else "matrix"] if stated is None else list(map(str, stated))


def _table(stored: Any, convert: Any) -> pa.Table | None:
    kind = stored.info.type.name
    if kind == "VEC" and "data.frame" in _classes(stored, convert):
        names, rows = _attributes(stored, convert, "names", "row.names")
        if any(own.info.type.name not in VECTORS for own in stored.value):
            return None
        columns = [convert(own) for own in stored.value]
        # R stores the row names 1 to n as a missing value and a count.
        rows = None if np.ma.is_masked(rows) else rows
    elif kind in VECTORS:
        shape, both = _attributes(stored, convert, "dim", "dimnames")
        if shape is None or len(shape) != 2 or both is None:
            return None
        rows, names = both.values() if isinstance(both, dict) else both
        cells = convert(stored) if kind == "STR" else stored.value
        columns = list(np.reshape(cells, shape[::-1]))
    else:
        return None
    if names is None or any(np.ndim(column) != 1 for column in columns):
        return None
    if rows is not None:
        columns, names = [rows, *columns], ["", *names]
    return pa.table([_array(own) for own in columns], [str(name or "") for name in names])


def _array(column: Any) -> pa.Array:
    if isinstance(column, np.ma.MaskedArray):
        return pa.array(column.data, mask=np.ma.getmaskarray(column))
    cells = np.asarray(column, object if isinstance(column, pd.Categorical) else None)
    return pa.array(cells, from_pandas=True)


def _is_numeric(table: pa.Table) -> bool:
    kinds = table.schema.types
    numbers = sum(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    return numbers >= max(2, 0.75 * (len(kinds) - 1))


def _code(classes: list[str]) -> tuple[str, str] | None:
    return next((code for own, code in EXPORTS.items() if {*own.split("|")} & {*classes}), None)


def _load(path: Path, name: str) -> str:
    return f'load("{path.name}"); x <- `{name}`' if name else f'x <- readRDS("{path.name}")'


def _export(classes: list[str], numeric: bool) -> str:
    values, samples = _code(classes) or ("as.matrix(x)", "as.data.frame(x)")
    table, file = (values, "expression.csv") if numeric else (samples, "table.csv")
    return f'write.csv({table}, "{file}")'
