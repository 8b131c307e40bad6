"""Tables with a row for each sample and assay. A new instrument is one more row."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from genequorum.names import PLAIN_NAMES, letters


class Layout(NamedTuple):
    """Each role has regular expressions, best first, for names in lower case without spaces."""

    samples: tuple[str, ...]
    features: tuple[str, ...]
    values: tuple[str, ...]
    scale: str = ""
    """What an instrument measures. Its repeats of a sample and assay are replicates."""


WIDEST = 100
SAMPLES = ("samplename", "sample(id)?", PLAIN_NAMES["sample"], PLAIN_NAMES["patient"])
ASSAYS = ("(target|detector|assay)(name)?", PLAIN_NAMES["gene"], PLAIN_NAMES["symbol"])
QPCR = Layout(SAMPLES, ASSAYS, ("c[tqpт]|crt", "(c[tqpт]|crt)(mean|value)|meanc[tqp]"), "ct")
OLINK = Layout(SAMPLES, ("assay", "olinkid"), ("npx",), "as_is")
ANY = Layout(
    (*SAMPLES, "name|variable"),
    (*ASSAYS, "name|variable|marker|analyte|mirna"),
    (
        "(raw|read|expected|est)?counts?|numreads",
        "values?|expr(ession)?|abundance|intensity|tpm|fpkm|cpm",
    ),
)
CONTROLS = {
    "task|content": r"(ntc|nrt|std|standard|(pos|neg) ctrl)(-\d+)?",
    "omit": "true",
    "sampletype": "(negative|plate|sample)_control",
    "assaytype": ".*_ctrl",
}
"""By column, the cells that mark an instrument's rows as no sample's measurement."""


def columns_of(layout: Layout, header: Sequence[str]) -> list[int | None]:
    """The positions of the samples, features and values."""
    keys, found = [letters(name) for name in header], list[int | None]()
    for patterns in (layout.samples, layout.features, layout.values):
        fitting = (at for p in patterns for at, key in enumerate(keys) if re.fullmatch(p, key))
        found.append(next((at for at in fitting if at not in found), None))
    return found


def instrument_of(header: Sequence[str]) -> Layout | None:
    keys = " ".join(map(letters, header[:WIDEST]))
    # Every line at the top of every table is asked, and few name an instrument's values.
    likely = (own for own in (QPCR, OLINK) if re.search(rf"\b({'|'.join(own.values)})\b", keys))
    return next((own for own in likely if None not in columns_of(own, header[:WIDEST])), None)
