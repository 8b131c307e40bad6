"""Finding a table's header among titles, comments and further rows of headings."""

import re
from statistics import median

from genequorum.names import is_plain
from genequorum.source.local.long_layouts import instrument_of

NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)


def header_row(head: list[list[str]]) -> int:
    """`head` holds the file's first rows, trimmed, and not all of them blank."""
    # An instrument's settings can take more lines than its results.
    if known := next((at for at, cells in enumerate(head) if instrument_of(cells)), 0):
        return known
    filled = [sum(map(bool, cells)) for cells in head]
    counts = [count for count in filled if count]
    usual = max(median(counts[len(counts) // 2 :]), min(2, max(counts)))

    def is_title(at: int) -> bool:
        first = head[at][0] if filled[at] else "#"
        # The cell above the row names is often blank.
        if filled[at] + (not first) >= usual:
            return False
        stands_apart = 0 in filled[at + 1 : at + 6] and filled[at] <= 2
        sparse = filled[at] <= usual / 2 and usual > 2
        return first.startswith(("#", "sep=")) or stands_apart or sparse

    start, *later = (at for at in range(len(head)) if not is_title(at))
    plain = [at for at in later if not head[at][0].startswith("#")]
    # A commented line is the header only where none follows it.
    if head[start][0].startswith("#") and plain:
        if is_heading(head[plain[0]], [head[at] for at in plain[1:]]):
            return plain[0]
        width = len(head[plain[0]])
        return next((at for at in range(start, plain[0]) if len(head[at]) == width), start)
    # A row of panels or groups may stand above the row of names.
    if later and usual > 5 and len(set(head[start])) <= usual / 2:
        names = head[later[0]]
        if len(set(names)) > 0.8 * usual and not any(map(NUMBER.fullmatch, names)):
            return later[0]
    return start


def is_heading(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row names its columns, rather than being like the rows below it."""
    if not cells[0] or is_plain(cells[0], "sample", "patient", "gene", "symbol"):
        return True
    recurs = any(a and a == b for row in below for a, b in zip(cells, row, strict=False))
    return not recurs and not any(map(NUMBER.fullmatch, cells))
