"""Which files of a folder or archive hold a sample each, among logs and other output."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from genequorum.source.quantifiers import QUANTIFIERS, Quantifier, by_name, stem

HIDDEN = (".", "__MACOSX", "~$")
NOT_COUNTS = re.compile(
    r"(README.*|MANIFEST\.txt|(annotations|filelist)\.txt|Thumbs\.db|GPL\d+.*|.*_series_matrix.*"
    r"|gdc_(manifest|sample_sheet).*|(clinical|follow_up|exposure|family_history|pathology_detail)"
    r"\.tsv|(.*[._-])?Log(\.final|\.progress|\.std)?\.out|.*SJ\.out\.tab|slurm-.*"
    r"|.*\.(summary|log|err|parcel|ya?ml|md|json|html|pdf|png|sh|[bs]am|bai|cram|f(ast)?q|h5|rlf"
    r"|bw|bigwig|g[tf]f3?|cel|chp|idat|tar|tgz|zip))(\.gz)?",
    re.IGNORECASE,
)


def files_under(folder: Path) -> Iterator[Path]:
    """Linked folders are followed, as pipelines publish their results that way."""
    for at, folders, names in os.walk(folder, followlinks=True):
        here = Path(at)
        wanted = (here / name for name in folders if not name.startswith(HIDDEN))
        folders[:] = sorted(path.name for path in wanted if not _leads_back(path))
        yield from (here / name for name in sorted(names))


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(map(folder.samefile, folder.parents))


def count_files(root: Path, files: Sequence[Path], to_genes: bool) -> list[Path]:
    """One tool's files if there are any, and otherwise the tables that lie least deep."""
    of_tool: dict[Quantifier | None, list[Path]] = defaultdict(list)
    for path in files:
        if not any(part.startswith(HIDDEN) for part in path.relative_to(root).parts):
            of_tool[by_name(path.name)].append(path)
    plain = [path for path in of_tool.pop(None, []) if not NOT_COUNTS.fullmatch(path.name)]
    least = min((len(path.parts) for path in plain), default=0)
    plain = [path for path in plain if len(path.parts) == least]

    def preference(own: Quantifier) -> tuple[int, bool, int]:
        return len(of_tool[own]), own.of_transcripts == to_genes, -QUANTIFIERS.index(own)

    if not of_tool:
        return plain
    written = of_tool[max(filter(None, of_tool), key=preference)]
    # Tables that the user made of a tool's files, and put above them, are the ones meant.
    made = {stem(path.name) for path in plain if path.suffix != ".out"}
    above = least < len(written[0].parts) and all(sample_name(path) in made for path in written)
    return plain if above else written


def sample_name(path: Path) -> str:
    return stem(path.name) or path.absolute().parent.name
