"""Gene-set libraries in GMT format, and the list of pathways of interest."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from genequorum.errors import InputError
from genequorum.layout import workflow_root
from genequorum.names import letters
from genequorum.source.downloads import Cache
from genequorum.source.gene_tables import read_gene_table
from genequorum.source.libraries import cached_library
from genequorum.source.packing import read_text
from genequorum.study.remote import LIBRARIES, PATHWAY_LISTS, Enrichment, Services

WIKIPATHWAYS_NAME = re.compile(r"(.*?)\s*%WikiPathways_\d+%(WP\d+)%.*")


@dataclass
class Library:
    name: str
    sets: dict[str, set[str]]


def check_gene_sets(settings: Enrichment) -> None:
    """Raise InputError for a local GMT file or pathway list that cannot be used."""
    for entry in settings.gene_sets:
        if entry not in LIBRARIES:
            read_gmt(Path(entry))
    if settings.gene_table:
        read_gene_table(settings.gene_table)
    pathways_of_interest(settings)


def load_libraries(
    settings: Enrichment, services: Services, missing: Collection[str] = ()
) -> list[Library]:
    entries = [entry for entry in dict.fromkeys(settings.gene_sets) if entry not in missing]
    names = [re.sub(r"(\.(gmt|txt|gz|zip))+$", "", Path(entry).name) for entry in entries]
    libraries = []
    for entry, name in zip(entries, names, strict=True):
        path = Cache(services).path(cached_library(entry)) if entry in LIBRARIES else Path(entry)
        libraries.append(Library(name if names.count(name) == 1 else entry, read_gmt(path)))
    return libraries


def read_gmt(path: Path) -> dict[str, set[str]]:
    """Each line is a name, a description and genes, separated by tabs."""
    if not path.exists():
        raise InputError(
            f"There is no gene-set file {path}. Give a GMT file, or one of: {', '.join(LIBRARIES)}."
        )
    sets: dict[str, set[str]] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if not line.strip() or line.startswith("#"):
            continue
        name, *cells = (cell.strip().strip('"') for cell in line.split("\t"))
        if not name or not cells:
            raise InputError(
                f"{path}, line {number}: a GMT line needs a name, a description and genes, "
                "separated by tabs. Save the file as tab-separated text."
            )
        name = WIKIPATHWAYS_NAME.sub(r"\1 (\2)", name)
        # Enrichr writes some members as GENE,weight.
        members = {cell.partition(",")[0] for cell in cells[1:]} - {""}
        if sets.get(name, members) != members:
            name = f"{name} (line {number})"
        sets[name] = members
    if not any(sets.values()):
        raise InputError(f"{path} holds no genes. A GMT line is a name, a description, then genes.")
    return sets


def plain_name(pathway: str) -> str:
    """A name without case, punctuation or a trailing accession, all of which vary by release."""
    pathway = re.sub(r"\(?\b(WP\d+|R-HSA-\d+|GO:\d+)\)?\s*$", "", pathway)
    pathway = re.sub(r"^(REACTOME|WP|GOBP|KEGG)_", "", pathway)
    return letters(pathway)


def pathways_of_interest(settings: Enrichment) -> set[str]:
    """The plain names in the study's list, one to a line."""
    entry = settings.pathways_of_interest
    if not entry:
        return set()
    shipped = workflow_root() / "resources" / f"{entry}_pathways.txt"
    path = shipped if entry in PATHWAY_LISTS else Path(entry)
    lines = (line.strip() for line in read_text(path).splitlines())
    names = {plain_name(line) for line in lines if not line.startswith("#")} - {""}
    if not names:
        raise InputError(f"{path} names no pathway. Write one pathway name on each line.")
    return names
