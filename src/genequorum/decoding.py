"""From the bytes that editors and spreadsheets save to text."""

from charset_normalizer import CharsetMatch, from_bytes


def decode(content: bytes) -> CharsetMatch | None:
    """What is valid UTF-8 is UTF-8. Scored against each other, `Ⅲ` would lose to `â…¢`."""
    # No table is too messy to be text, hence the high threshold.
    tries = (
        from_bytes(content, threshold=99, cp_isolation=usual, preemptive_behaviour=False).best()
        for usual in (["utf_8"], ["utf_16", "cp1252"])
    )
    return next((match for match in tries if match is not None), None)
