"""What kind of ids the rows of an expression table have."""

import pandas as pd

from genequorum.source.gene_ids import gene_key

HUMAN, ENTREZ, NAMES = "human Ensembl gene ids", "Entrez gene ids", "names"
MOUSE, OTHER_SPECIES = "mouse Ensembl gene ids", "Ensembl gene ids of another species"
TRANSCRIPTS, PROBES, NUMBERS = "transcript ids", "probe ids", "row numbers"

PATTERNS = {
    HUMAN: r"ENSG\d{11}",
    MOUSE: r"ENSMUSG\d{11}",
    OTHER_SPECIES: r"ENS[A-Z]{3}G\d{11}",
    TRANSCRIPTS: r"ENS[A-Z]*T\d{11}|[NX][MR]_\d+$|[NX][MR]_\d+\.\d+$",
    PROBES: r".*_[AS]T$|ILMN_\d+$|A_\d+_P\d+$",
    ENTREZ: r"\d{1,9}$",
}


def bare(ids: pd.Index | pd.Series) -> pd.Index:
    return pd.Index([gene_key(name) for name in ids], dtype=object)


def kind_of(ids: pd.Index | pd.Series, spread: float = 1.2) -> str:
    """The kind of most ids, as words for a message.

    Numbers that end below `spread` times their count are a numbering: Entrez ids are sparse.
    """
    keys = bare(ids)
    for kind, pattern in PATTERNS.items():
        matched = keys[keys.str.match(pattern)]
        if len(matched) > len(keys) / 2:
            dense = kind == ENTREZ and matched.astype(int).max() <= spread * len(keys)
            return NUMBERS if dense else kind
    return NAMES
