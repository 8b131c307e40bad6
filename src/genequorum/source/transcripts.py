"""Adding transcripts up to genes, by the user's transcript-to-gene table."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.errors import InputError
from genequorum.names import UNKNOWN, is_plain, is_row_number, listed
from genequorum.source.dataset import Dataset
from genequorum.source.gene_ids import locate_genes
from genequorum.source.identifiers import NUMBERS, TRANSCRIPTS, kind_of
from genequorum.source.local.grid import read_grid
from genequorum.source.scale import MANY_FEATURES, detect_scale

TRANSCRIPT_COLUMN = re.compile(r"transcript|^tx|^target|isoform|refseq", re.IGNORECASE)
GENE_COLUMNS = [r"\D*gene\D*id\D*|(ens(embl)?.?)?genes?", r"\D*(gene|symbol|gene.?name)s?", r".*"]
"""Best first. The last is for a table without a header."""
LOOKED_AT = 2000


@dataclass
class GeneMap:
    genes: pd.DataFrame
    """Indexed by gene id, with a `symbol` that may be blank."""
    rows: np.ndarray
    """Each transcript's row in `genes`, or one past the last for those that the table lacks."""

    def add_up(self, values: np.ndarray) -> np.ndarray:
        """One sample's values. A gene is missing only if all of its transcripts are."""
        size, gaps = len(self.genes) + 1, np.isnan(values)
        sums = np.bincount(self.rows, np.where(gaps, 0, values), size)
        if gaps.any():
            sums[np.bincount(self.rows, ~gaps, size) == 0] = np.nan
        return sums[:-1]


def gene_map(ids: pd.Index, path: Path, notes: list[str]) -> GeneMap | None:
    """None if the `ids` are the table's genes already."""
    table = _columns(path)
    some = ids[:: max(1, len(ids) // LOOKED_AT)]
    matched = {at: int((_locate(some, table[at]) >= 0).sum()) for at in table}
    transcript = _transcript_column(table, matched)
    others = [at for at in table if at != transcript and not _of_transcripts(table[at])]
    named = [at for p in GENE_COLUMNS for at in others if re.fullmatch(p, table[at][0].lower())]
    if not named:
        raise InputError(f"{path} has no column of genes. Give transcript ids, then gene ids.")
    gene = named[0]
    if max(matched[at] for at in others) > matched[transcript]:
        notes.append(f"The rows are genes already, so {path.name} was not needed.")
        return None

    pairs = table[~table[gene].str.lower().isin(UNKNOWN)].drop_duplicates([transcript, gene])
    if (again := pairs[transcript].duplicated() & (pairs[transcript] != "")).any():
        notes.append(
            f"{path.name} gives several genes for {listed(pairs[transcript][again].unique())}; "
            "the first of each was used."
        )
    pairs = pairs[~again]
    at = _locate(ids, pairs[transcript])
    if (found := at >= 0).sum() < max(1, min(len(ids), len(pairs) - 1) / 2):
        raise InputError(
            f"Only {found.sum():,} of {len(ids):,} transcripts are in {path}. It lacks "
            f"{listed(ids[~found])}, and its ids look like {table[transcript].iloc[-1]!r}. Give a "
            "table of transcript and gene ids for the annotation that was quantified."
        )
    used = pairs.iloc[at[found]]
    rows = np.empty(len(ids), int)
    rows[found], genes = pd.factorize(used[gene], sort=True)
    rows[~found] = len(genes)
    note = f"{found.sum():,} transcripts were added up to {len(genes):,} genes, by {path.name}."
    if not found.all():
        note += f" It lacks {listed(ids[~found])}, which were left out."
    notes.append(note)
    symbols = [at for at in others if is_plain(table[at][0], "symbol")]
    # kallisto's and nf-core's tables have the symbol third, and often no header.
    if not TRANSCRIPT_COLUMN.search(table[transcript][0]) and [transcript, gene] == [0, 1]:
        symbols += [at for at in others if at == 2]
    symbol = used.groupby(gene)[symbols[0]].first()[genes] if symbols else pd.Series("", genes)
    symbol = symbol.mask(symbol.str.lower().isin(UNKNOWN), "")
    return GeneMap(symbol.rename_axis(None).to_frame("symbol"), rows)


def _columns(path: Path) -> pd.DataFrame:
    """Numbered columns, less R's row numbers. Row 0 is the header, where the table has one."""
    grid = read_grid(path)
    table = pd.DataFrame({at: grid.column(at, 0) for at in range(min(grid.width, 12))})
    numbered = is_row_number(grid.header[0]) and kind_of(table[0][1:], spread=9) == NUMBERS
    return table.iloc[:, int(numbered and grid.width > 1) :]


def _of_transcripts(column: pd.Series) -> bool:
    return bool(TRANSCRIPT_COLUMN.search(column[0])) or kind_of(column[:LOOKED_AT]) == TRANSCRIPTS


def _transcript_column(table: pd.DataFrame, matched: dict[int, int]) -> int:
    """There are more transcripts than genes, whichever column comes first."""
    distinct = table.nunique()
    likely = [at for at in table if _of_transcripts(table[at])]
    return max(likely or distinct.index[distinct >= 0.9 * distinct.max()], key=matched.__getitem__)


def _locate(ids: pd.Index, known: pd.Series) -> np.ndarray:
    """GENCODE's FASTA headers put the gene and more behind a bar."""
    return locate_genes(ids, (name.partition("|")[0] for name in ids), known, [])


def summed_to_genes(dataset: Dataset, path: Path) -> Dataset:
    notes, values = list(dataset.notes), dataset.values.to_numpy(float)
    if not (by_gene := gene_map(dataset.values.index, path, notes)):
        return replace(dataset, notes=notes)
    found = detect_scale(values)
    if (values < 0).any() or (found.scale == "as_is" and len(values) >= MANY_FEATURES):
        reason = found.reason if found.scale == "as_is" else "partly negative"
        raise InputError(
            f"Transcripts can be added up by {path.name} only as counts or TPM, but these are "
            f"{reason}. Give unlogged values."
        )
    sums = np.column_stack([by_gene.add_up(sample) for sample in values.T])
    table = pd.DataFrame(sums, by_gene.genes.index, dataset.values.columns)
    provenance = {key: own for key, own in dataset.provenance.items() if key != "id_kind"}
    return Dataset.from_file(
        table,
        dataset.samples,
        by_gene.genes,
        dropped=dataset.dropped,
        notes=notes,
        provenance=provenance,
    )
