"""From the bytes that editors and spreadsheets save to text."""

from charset_normalizer import from_bytes

from genequorum.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""In order of preference. Scored against each other, `Ⅲ` would lose to `â…¢`."""


def decode(content: bytes, where: object) -> str:
    # No table is too messy to be text, hence the high threshold.
    matches = from_bytes(content, threshold=99, cp_isolation=ENCODINGS, preemptive_behaviour=False)
    if not matches:
        raise InputError(f"{where} is not text in a known format or encoding. Save it as UTF-8.")
    return str(min(matches, key=lambda match: ENCODINGS.index(match.encoding)))
