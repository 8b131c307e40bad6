"""Which sample each count file holds, from the API, cart metadata or a sample sheet."""

import json
import re
from collections import Counter
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from genequorum.errors import InputError
from genequorum.names import letters, listed, name_key
from genequorum.source.barcodes import parse_barcode
from genequorum.source.packing import read_text
from genequorum.source.tables import read_text_table
from genequorum.study.remote import COUNT_FILE, GdcSource

TYPE_CODES = {
    "01": "Primary Tumor",
    "02": "Recurrent Tumor",
    "03": "Primary Blood Derived Cancer - Peripheral Blood",
    "04": "Recurrent Blood Derived Cancer - Bone Marrow",
    "05": "Additional - New Primary",
    "06": "Metastatic",
    "07": "Additional Metastatic",
    "09": "Primary Blood Derived Cancer - Bone Marrow",
    "10": "Blood Derived Normal",
    "11": "Solid Tissue Normal",
}
DESCRIPTORS = {"Primary": "01", "Recurrence": "02", "New Primary": "05", "Metastatic": "06"}
FFPE_PLATE = "A277"
POOLED = "its reads were pooled from several patients"


@dataclass(frozen=True)
class CountFile:
    """Blank where the description at hand does not say."""

    name: str
    file_id: str = ""
    md5: str = ""
    patient: str = ""
    barcode: str = ""
    sample_type: str = ""
    preservation: str = ""
    project: str = ""
    pooled: bool = False
    """Made from several patients, so that it is no one's sample."""

    @property
    def is_ffpe(self) -> bool:
        if self.preservation:
            return self.preservation.upper() == "FFPE"
        # Cart metadata has no preservation method. TCGA sequenced its FFPE pilot on one plate,
        # from a later vial than the frozen tissue.
        parts = parse_barcode(self.barcode)
        return parts.plate == FFPE_PLATE and parts.vial != "A"

    def is_of(self, sample_types: list[str]) -> bool:
        return not self.pooled and name_key(self.sample_type) in map(name_key, sample_types)


def plain_file_name(name: str) -> str:
    """Without a folder or `.gz`, since users pack and unpack these files."""
    return name.rpartition("/")[2].removesuffix(".gz")


def _described(
    name: str, patients: set[str], barcode: str, tissue: str, descriptor: str, **known: Any
) -> CountFile:
    """Fill in the patient and sample type, which newer exports leave out."""
    if len(patients - {""}) > 1:
        barcode, known = "", known | {"patient": "", "pooled": True}
    parts = parse_barcode(barcode)
    code = "11" if tissue == "Normal" else DESCRIPTORS.get(descriptor, "")
    if parts.tissue:
        code, known["patient"] = parts.tissue, parts.patient
    known["sample_type"] = known["sample_type"] or TYPE_CODES.get(code, descriptor or "Unknown")
    return CountFile(plain_file_name(name), barcode=barcode, **known)


def from_hit(hit: dict[str, Any]) -> CountFile:
    """A hit of the API's /files, or an entry of a cart's metadata."""

    def first(parent: dict[str, Any], key: str) -> dict[str, Any]:
        return (parent.get(key) or [{}])[0]

    case = first(hit, "cases")
    sample = first(case, "samples")
    portion = first(sample, "portions")
    barcode = (
        first(first(portion, "analytes"), "aliquots").get("submitter_id")
        or first(hit, "associated_entities").get("entity_submitter_id")
        or sample.get("submitter_id")
    )
    patients = [
        {own.get("submitter_id") or own.get("case_id") or "" for own in hit.get("cases") or []},
        {
            own.get("case_id") or parse_barcode(own.get("entity_submitter_id") or "").patient
            for own in hit.get("associated_entities") or []
        },
    ]
    return _described(
        hit["file_name"],
        max(patients, key=len),
        barcode or "",
        sample.get("tissue_type") or "",
        sample.get("tumor_descriptor") or "",
        file_id=hit["file_id"],
        md5=hit.get("md5sum") or "",
        patient=case.get("submitter_id") or "",
        sample_type=sample.get("sample_type") or "",
        preservation="FFPE" if portion.get("is_ffpe") else sample.get("preservation_method") or "",
    )


def read_metadata(path: Path) -> list[CountFile]:
    text = read_text(path)
    try:
        return _count_files([from_hit(hit) for hit in json.loads(text)], path)
    except (json.JSONDecodeError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{path} is not a cart's metadata, or is cut off. In the portal's cart, choose "
            "Download Associated Data, then Metadata."
        ) from None


def read_sample_sheet(path: Path) -> list[CountFile]:
    table = read_text_table(path)
    table = table.set_axis([*map(letters, table)], axis=1)
    if not {"filename", "caseid", "sampleid"} <= set(table):
        what = "a manifest, which names no samples" if "md5" in table else "not a sample sheet"
        raise InputError(
            f"{path} is {what}: it needs the columns File Name, Case ID and Sample ID. In the "
            "portal's cart, choose Download Associated Data, then Sample Sheet."
        )
    table = table.loc[:, ~table.columns.duplicated()]
    # A file made from several vials lists them all.
    firsts = table.map(lambda cell: cell.partition(",")[0]).to_dict("records")
    files = [
        _described(
            row["filename"],
            set(re.split(r",\s*", patients)),
            row["sampleid"],
            row.get("tissuetype", ""),
            row.get("tumordescriptor", ""),
            file_id=row.get("fileid", ""),
            patient=row["caseid"],
            sample_type=row.get("sampletype", ""),
            preservation=row.get("preservationmethod", ""),
            project=row.get("projectid", ""),
        )
        for row, patients in zip(firsts, table["caseid"], strict=True)
    ]
    return _count_files(files, path)


def _count_files(files: list[CountFile], path: Path) -> list[CountFile]:
    counts = [file for file in files if COUNT_FILE.fullmatch(file.name)]
    if not counts:
        raise InputError(
            f"{path} lists no gene count files, only {listed([f.name for f in files], 1)}. Fill "
            "the cart with the workflow type STAR - Counts, and download it again."
        )
    return counts


def catalogue(source: GdcSource, hits: list[dict[str, Any]]) -> list[CountFile]:
    """All that is known of each file, in order of barcode."""
    described = [from_hit(hit) for hit in hits]
    for kind, read in [("metadata", read_metadata), ("sample_sheet", read_sample_sheet)]:
        described += [file for path in source.portal_files(kind) for file in read(path)]
    files: dict[str, CountFile] = {}
    for file in described:
        known = files.get(file.name, file)
        names = [field.name for field in fields(file)]
        files[file.name] = replace(
            file, **{n: getattr(known, n) for n in names if getattr(known, n)}
        )
    ours = [f for f in files.values() if not source.project or f.project in ("", source.project)]
    return sorted(ours, key=lambda file: (file.barcode, file.name))


def sample_ids(files: list[CountFile]) -> dict[CountFile, str]:
    """Barcodes. A sample sheet's short ones can repeat, and then get a number."""
    uses: Counter[str] = Counter()
    ids = {}
    for file in files:
        name = file.barcode or file.name
        uses[name] += 1
        ids[file] = name if uses[name] == 1 else f"{name}_{uses[name]}"
    return ids
