"""A list of genes as users keep it: bare names, a code set, or a signature with its weights."""

import re
from pathlib import Path

import pandas as pd

from genequorum.errors import InputError
from genequorum.names import UNKNOWN, is_plain, letters, listed, name_key
from genequorum.source.packing import file_kind, read_text
from genequorum.source.tables import read_text_table

WEIGHT = r"(cox|lasso|model)?(weights?|coef(f?icients?|f|s)?|betas?)"
DIRECTION = r"(direction|dir|sign|regulation|updown|trend)(of.*|in.*)?"
UP = r"\+|\+?1|up.*|high.*|pos.*|increase.*|induced|over.*|risk.*|↑"
DOWN = r"-|–|-1|down.*|dn|low.*|neg.*|decrease.*|repressed|under.*|protect.*|↓"
CONTROLS = ("positive", "negative")  # in a NanoString code set


def is_heading(cell: str) -> bool:
    return is_plain(cell, "symbol", "gene", "name") or name_key(cell) in ("x", "id")


def signs(cells: pd.Series) -> pd.Series:
    keys = cells.map(name_key)
    found = keys.str.fullmatch(UP).astype(int) - keys.str.fullmatch(DOWN).astype(int)
    return found.where(found != 0)


def numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.map(name_key).str.replace(",", "."), errors="coerce")


def read_cells(path: Path) -> pd.DataFrame:
    """With its header as the first row, because many lists have none."""
    if file_kind(path) == "text":
        lines = [line.strip() for line in read_text(path).splitlines()]
        lines = [line for line in lines if line and not line.startswith("#")]
        lines = lines[bool(lines) and is_heading(lines[0].strip('"')) :]
        names = [name.strip("\"'") for line in lines for name in re.split(r"[\s,;]+", line) if name]
        if len(lines) < 2 or len(names) == len(lines):
            return pd.DataFrame(names)
    table = read_text_table(path)
    return pd.DataFrame([list(table.columns), *table.to_numpy().tolist()])


def read_gene_list(file: str | Path) -> pd.DataFrame:
    """Indexed by gene, with a column `weight` or `direction` if the file has one."""
    cells, path = read_cells(Path(file)), Path(file)
    first = cells.iloc[0].tolist() if len(cells) else []
    roles = ("symbol", "gene", "name")
    if sorted(map(name_key, first)) == ["down", "up"]:  # a column for each direction
        sides = cells.iloc[1:].set_axis(first, axis=1).melt()
        cells = pd.DataFrame([["direction", "gene"], *sides.to_numpy().tolist()])
        first = cells.iloc[0].tolist()
    named = [at for role in roles for at, text in enumerate(first) if is_plain(text, role)]
    named += [at for at, text in enumerate(first) if text == "x"]  # as R writes a vector
    keys = [*map(letters, first)]
    given = {
        kind: at
        for kind, words in (("direction", DIRECTION), ("weight", WEIGHT))
        for at, text in enumerate(keys)
        if re.fullmatch(words, text)
    }
    headed = bool(given) or any(map(is_heading, first))
    body = cells.iloc[int(headed) :]
    if "codeclass" in keys:
        body = body[~body[keys.index("codeclass")].map(name_key).isin(CONTROLS)]
    genes = body[[*named, 0][0]] if len(body) else pd.Series([], dtype=str)
    for other in named[1:]:  # a gene without a symbol may still have an id
        genes = genes.mask(genes.map(name_key).isin(UNKNOWN), body[other])
    body = body[~genes.map(name_key).isin(UNKNOWN | {"(intercept)", "intercept"})]
    if body.empty:
        raise InputError(f"{path} names no gene. Write one id or symbol on each line.")
    if not headed and body.shape[1] == 2:
        given = {"direction" if signs(body[1]).notna().all() else "weight": 1}
        given = {} if (signs(body[1]).isna() & numbers(body[1]).isna()).all() else given
    table = pd.DataFrame(index=genes[body.index].to_numpy())
    for kind in sorted(given)[-1:]:  # weights say more than directions
        own = (numbers if kind == "weight" else signs)(body[given[kind]])
        if own.isna().any():
            wanted = "a number" if kind == "weight" else "up or down"
            raise InputError(
                f"In {path}, the {kind} of {listed(genes[own.index][own.isna()])} is not {wanted}."
            )
        table[kind] = own.to_numpy()
    return table
