"""Match a library's members to the genes that passed the filter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from genequorum.enrich.gene_sets import Library
from genequorum.source import identifiers as ids
from genequorum.source.downloads import Cache
from genequorum.source.gene_tables import look_up, read_gene_table
from genequorum.source.libraries import HUMAN_GENES, human_genes
from genequorum.study.remote import Enrichment, Services


@dataclass
class Background:
    """Rows that share a symbol count as one gene, and each gene has a position."""

    rows: pd.DataFrame
    """Indexed by the user's ids: `symbol` and `position`."""
    names: np.ndarray
    """For each position, its symbol or else its id."""
    kind: str
    translation: pd.DataFrame | None
    """A gene table that gives the symbols of Entrez or Ensembl ids."""


def background_of(
    genes: pd.DataFrame, settings: Enrichment, services: Services, probes: bool
) -> Background:
    """`probes` says that the source has vouched for that, whatever the ids look like."""
    rows = pd.Index(genes["gene"].astype(str))
    symbols = pd.Series(genes["symbol"].fillna("").to_numpy(), index=rows)
    has_symbols = (symbols.ne("") & symbols.ne(rows.to_series())).any()  # an id stands in for none
    # Numbered probes are thinned to one for each symbol, and then look more like Entrez ids.
    kind = ids.kind_of(rows, spread=5) if has_symbols else ids.kind_of(rows)
    kind = ids.PROBES if probes and kind in (ids.ENTREZ, ids.NUMBERS) else kind
    translate = kind in (ids.HUMAN, ids.ENTREZ) and not has_symbols
    table = _translation(settings, services, translate)
    if translate and table is not None:
        symbols = look_up(rows, table)[0]["symbol"]
    names = symbols.mask(symbols == "", rows.to_series())
    positions, _ = pd.factorize(ids.bare(names))
    first = np.unique(positions, return_index=True)[1]
    placed = pd.DataFrame({"symbol": symbols, "position": positions})
    return Background(placed, names.to_numpy(dtype=object)[first], kind, table)


def _translation(settings: Enrichment, services: Services, wanted: bool) -> pd.DataFrame | None:
    """The user's table, or NCBI's wherever this study has had it downloaded."""
    if settings.gene_table:
        return read_gene_table(settings.gene_table)
    named = settings.named_libraries()
    asked = (named and wanted) or "wikipathways" in named
    if services.annotation or (asked and Cache(services).intact(HUMAN_GENES)):
        return human_genes(services)
    return None


def membership(library: Library, background: Background) -> tuple[sparse.csr_array, str]:
    """Sets x positions, and what to do should few genes match."""
    members = pd.Index(sorted(set().union(*library.sets.values())))
    kind = ids.kind_of(members)
    keys, rows = ids.bare(members), background.rows
    known = ids.bare(background.names[rows["position"]])
    remedy = (
        f"The library holds {kind} such as {members[len(members) // 2]}, and the data "
        f"{background.kind} such as {rows.index[0]}. Give a gene table with symbols (`genes`, or "
        "--genes), or a GMT file for the same species and kind of id."
    )
    named = background.kind == ids.NAMES or rows["symbol"].ne("").any()
    if kind != ids.NAMES and kind == background.kind:
        known = ids.bare(rows.index)
    elif kind != ids.NAMES and background.translation is not None:
        keys = ids.bare(look_up(members, background.translation)[0]["symbol"])
    elif kind != ids.NAMES:
        keys = pd.Index([""] * len(members))
        remedy += (
            " To translate the library's ids, give `enrichment: gene_table`, or set "
            "`services: {annotation: true}` for NCBI's human genes."
        )
    elif named and _mouse_spelling(members) != _mouse_spelling(pd.Index(background.names)):
        keys = pd.Index([""] * len(members))
        remedy = (
            "One side spells symbols as for mouse (Trp53) and the other as for human (TP53). "
            "Give a GMT file for the species of the data."
        )
    position = dict(zip(known, rows["position"], strict=True))
    found = {m: position[key] for m, key in zip(members, keys, strict=True) if key in position}
    hits = [sorted({found[m] for m in genes if m in found}) for genes in library.sets.values()]
    columns = np.array([position for hit in hits for position in hit], dtype=np.int32)
    starts = np.cumsum([0, *map(len, hits)])
    shape = (len(hits), len(background.names))
    return sparse.csr_array((np.ones_like(columns), columns, starts), shape=shape), remedy


def _mouse_spelling(symbols: pd.Index) -> bool:
    capitalised = symbols.str.fullmatch(r"[A-Z][a-z][a-z0-9.-]*").sum()
    return bool(capitalised > symbols.str.fullmatch(r"[A-Z][A-Z0-9]+").sum())
