"""TCGA barcodes, such as TCGA-44-2656-01A-02R-A278-07, whole or cut short."""

import re
from typing import NamedTuple

import pandas as pd

BARCODE = re.compile(
    r"TCGA[-._](\w\w)[-._]([A-Z0-9]{4})"
    r"(?:[-._](\d\d)([A-Z]?)(?:[-._]\d\d[A-Z]?(?:[-._]([A-Z0-9]{4}))?)?)?(?![A-Z0-9])",
    re.IGNORECASE,
)


class Barcode(NamedTuple):
    patient: str = ""
    site: str = ""
    tissue: str = ""
    """01 to 09 are tumours, 10 to 19 normal tissue."""
    vial: str = ""
    plate: str = ""


def parse_barcode(text: str) -> Barcode:
    """Blank where the text does not say."""
    match = BARCODE.match(text.upper())
    if not match:
        return Barcode()
    site, participant, tissue, vial, plate = match.groups("")
    return Barcode(f"TCGA-{site}-{participant}", site, tissue, vial, plate)


def barcodes_of(samples: pd.DataFrame) -> pd.DataFrame:
    """The parts of each sample's id, or of its `barcode` where that says more."""
    both = zip(samples.index, samples.get("barcode", samples.index), strict=True)
    fullest = (max(map(parse_barcode, two), key=lambda parts: len("".join(parts))) for two in both)
    return pd.DataFrame(fullest, samples.index, Barcode._fields)
