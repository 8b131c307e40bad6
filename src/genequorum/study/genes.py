"""Settings that name the user's own genes, in the study file or in files beside it."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from genequorum.study.base import Name, Settings, as_list, beside_study

TABLE_SUFFIXES = (".txt", ".tsv", ".csv", ".tab", ".grp", ".list", ".xlsx", ".xls", ".gz")


def gene_or_file(entry: str, folder: Path) -> str:
    path = (folder / entry if not entry.startswith("~/") else Path(entry).expanduser()).absolute()
    names_file = entry.lower().endswith(TABLE_SUFFIXES) or (
        not entry.isupper() and len(entry) < 250 and path.is_file()
    )
    return str(path) if names_file else entry


def _gene_or_file(entry: str, info: ValidationInfo) -> str:
    return gene_or_file(entry, beside_study(Path(), info))


def is_file(entry: str) -> bool:
    """Once validated, a file is a full path, which no gene's name is."""
    return Path(entry).is_absolute()


GeneList = Annotated[list[Annotated[str, AfterValidator(_gene_or_file)]], BeforeValidator(as_list)]


class Genes(Settings):
    """Which genes may, and which must, be in the panel. Lists hold ids, symbols or files."""

    candidates: GeneList = []
    """Use only these genes, such as those of a code set. Default: all."""
    include: GeneList = []
    """Genes that every panel holds."""
    exclude: GeneList = []
    """Genes that no search or panel may use."""
    measured_in: Annotated[list[str], BeforeValidator(as_list)] = []
    """Use only genes that these external cohorts measure."""


class Signature(Settings):
    """A published signature. A bare list or file stands for `genes`."""

    genes: GeneList = []
    """Genes on which a ridge model is refitted. A file with a column of weights or of directions is
    scored as given."""
    up: GeneList = []
    """With `down`, the score is the mean of these less the mean of those."""
    down: GeneList = []
    """See `up`. A high score means the positive class, a high risk or a high value."""


def _named(given: Any) -> Any:
    """Files alone are named after themselves."""
    given = as_list(given)
    if isinstance(given, list) and all(isinstance(entry, str) for entry in given):
        given = {signature_name(entry): entry for entry in given}
    if not isinstance(given, dict):
        return given
    return {
        name: {"genes": own} if isinstance(own, str | list) else own for name, own in given.items()
    }


def signature_name(file: str) -> str:
    stem = Path(file).name.partition(".")[0]
    return (
        "".join(c if c.isascii() and c.isalnum() else "_" for c in stem).strip("_")[:60]
        or "signature"
    )


Signatures = Annotated[dict[Name, Signature], BeforeValidator(_named)]


def gene_files(genes: Genes, signatures: dict[str, Signature]) -> list[Path]:
    lists = [genes.candidates, genes.include, genes.exclude]
    lists += [own.genes + own.up + own.down for own in signatures.values()]
    return [Path(entry) for own in lists for entry in own if is_file(entry)]
