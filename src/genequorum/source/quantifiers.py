"""The files that tools write for one sample. A new tool is one more row."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from genequorum.names import letters, plain_column


class Quantifier(NamedTuple):
    tool: str
    ending: str
    """How a file's name ends, as a regular expression. What stands before it names the sample."""
    ids: str
    counts: tuple[str, ...]
    """The column of counts, or those of unstranded, forward and reverse reads."""
    others: tuple[str, ...] = ()
    """Further columns, which tell the format from a like one."""
    of_transcripts: bool = False
    section: str = ""
    """The tag around the table, where the file holds more than that."""


STRANDS = ("unstranded", "forward", "reverse")
STAR = Quantifier("STAR", r"ReadsPerGene(\.out)?", "gene", STRANDS)
"""Its files have no header."""
RCC = Quantifier("NanoString", r"\.RCC", "Name", ("Count",), ("CodeClass",), section="Code_Summary")
QUANTIFIERS = [
    Quantifier("Salmon", r"quant\.genes\.sf", "Name", ("NumReads",)),
    Quantifier("Salmon", r"quant\.sf|\.sf", "Name", ("NumReads",), of_transcripts=True),
    # StringTie writes gene.abundance.txt, which has no counts.
    Quantifier(
        "kallisto", "(?<!gene.)abundance", "target_id", ("est_counts",), of_transcripts=True
    ),
    Quantifier(
        "RSEM", r"isoforms[._]results", "transcript_id", ("expected_count",), of_transcripts=True
    ),
    Quantifier("RSEM", r"genes[._]results", "gene_id", ("expected_count",)),
    STAR,
    Quantifier("GDC", r"(rna_seq\.)?(augmented_)?star_gene_counts", "gene_id", ("unstranded",)),
    Quantifier("GDC", r"(mirbase21\.)?mirnas\.quantification", "miRNA_ID", ("read_count",)),
    RCC,
]
COUNT_COLUMNS = [own.counts[0] for own in QUANTIFIERS if not own.section]
ENDINGS = [
    re.compile(rf"[._-]?({own.ending})(\.(txt|tsv|csv|tab))*(\.(gz|bz2|xz))?$", re.IGNORECASE)
    for own in QUANTIFIERS
]
PLAIN_ENDING = re.compile(
    r"([._-](gz|bz2|xz|txt|tsv|csv|tab|out|htseq|featurecounts|counts?))+$", re.IGNORECASE
)


def as_tools_spell(header: Sequence[str]) -> list[str]:
    """Undo what R and people do to the names of columns, as in `num_reads`."""
    names = (name for own in QUANTIFIERS for name in (own.ids, *own.counts, *own.others))
    spelling = {letters(name): name for name in names}
    return [spelling.get(letters(name), name) for name in header]


def by_name(file: str) -> Quantifier | None:
    return next((q for q, end in zip(QUANTIFIERS, ENDINGS, strict=True) if end.search(file)), None)


def by_header(header: Sequence[str], file: str) -> Quantifier | None:
    """The header decides, because portals and people rename files."""
    if len(header) == 1 + len(STRANDS) and (header[0] == "N_unmapped" or by_name(file) is STAR):
        return STAR
    names = set(as_tools_spell(header[:20]))
    fitting = (own for own in QUANTIFIERS if {own.ids, *own.counts, *own.others} <= names)
    # With a column of samples, it is many such files stacked.
    return None if plain_column(header[:20], "sample") else next(fitting, None)


def stem(file: str) -> str:
    """A file's name without what the tool added. It is blank for `quant.sf`."""
    ending = next((end for end in ENDINGS if end.search(file)), PLAIN_ENDING)
    return ending.sub("", file)
