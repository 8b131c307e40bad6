"""The results folder: one run at a time, and nothing of the user's is overwritten."""

import atexit
import filecmp
import hashlib
import shutil
from base64 import urlsafe_b64decode
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from genequorum.artifacts import SCRATCH, write_text
from genequorum.errors import InputError

WORK = "work"
RESOLVED = f"{WORK}/study.json"  # the study as the command line hands it to Snakemake
PLAN = f"{WORK}/planned.json"
LOCK = "genequorum.lock"
OUTPUTS = (
    "report.html",
    "metrics.tsv",
    "panels.tsv",
    "verdicts.tsv",
    "predictions.tsv",
    "results.xlsx",
    "tables",
    "figures",
    "models",
    "cards",
    WORK,
)


def claim(out: Path) -> FileLock:
    """Hold the folder until this process ends. The system frees the lock even after a kill."""
    return lock_once(out.resolve())  # the command line and the Snakefile spell it differently


@cache
def lock_once(out: Path) -> FileLock:
    marker = out / WORK / LOCK
    try:
        if not marker.parent.joinpath(".genequorum").exists():
            taken = [name for name in OUTPUTS if is_occupied(out / name)]
            if taken:
                raise InputError(
                    f"{out} already holds {', '.join(taken)}, which genequorum did not write and "
                    "would overwrite. Choose another results folder (`out`, or --out)."
                )
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.with_name(".genequorum").touch()
        lock = FileLock(marker, thread_local=False)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another run is working in {out}. Wait for it to end, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {out}: {error.strerror}. Choose another folder."
        ) from None
    return lock


def remove_scratch(out: Path) -> None:
    """Delete what killed jobs were writing."""
    pattern = SCRATCH + "[0-9a-f]" * 12 + ".*"
    for path in [*out.glob(pattern), *(p for name in OUTPUTS for p in (out / name).rglob(pattern))]:
        path.unlink(missing_ok=True)


def remove_unfinished(out: Path) -> None:
    """Delete the outputs of killed jobs, unless a run is still working on them.

    Snakemake marks them, but overlooks the marks of every job that comes after a checkpoint.
    """
    folder = out / ".snakemake" / "incomplete"
    if not is_occupied(folder):
        return
    try:
        claim(out)
    except InputError:
        return
    for mark in [path for path in folder.rglob("[!.]*") if path.is_file()]:
        # A mark's name is its output's in base64, cut into folders that start with @ if long.
        coded = "".join(part.removeprefix("@") for part in mark.relative_to(folder).parts)
        name = Path(urlsafe_b64decode(coded).decode())
        if name.parts[0] in OUTPUTS and ".." not in name.parts:
            if (out / name).is_dir():
                shutil.rmtree(out / name)
            (out / name).unlink(missing_ok=True)
        mark.unlink()


def is_occupied(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()


def sign(body: str) -> str:
    digest = hashlib.sha256(body.encode()).hexdigest()[:12]
    return (
        f"# Written by `genequorum run` ({digest}). Once edited, it is never overwritten.\n{body}"
    )


def write_study_file(path: Path, body: str) -> None:
    """Replace only a file that an earlier run wrote and nobody has edited."""
    if path.exists():
        present = path.read_text(encoding="utf-8", errors="replace")
        if present != sign(present.partition("\n")[2]):
            raise InputError(
                f"{path} is yours or was edited, so it is not overwritten. Run it with "
                f"`genequorum run {path}`, move it away, or choose another --out."
            )
    write_text(path, sign(body))


def guard_report(out: Path) -> None:
    """By default Snakemake's own report has the name of ours. Rename it as the process ends."""
    ours, theirs, kept = (
        out / "report.html",
        out / "snakemake_report.html",
        out / WORK / "report.html",
    )

    def put_back() -> None:
        if not filecmp.cmp(ours, kept, shallow=False):
            ours.replace(theirs)
            kept.replace(ours)
            print(f"Snakemake's report: {theirs}")

    if ours.exists() and kept.parent.exists():
        shutil.copy2(ours, kept)
        atexit.register(put_back)


def closing_words(out: Path) -> str:
    """The table of results and the report's path, once there is a report."""
    summary, report = out / WORK / "summary.txt", out / "report.html"
    if not (summary.exists() and report.exists()):
        return ""
    return f"{summary.read_text(encoding='utf-8')}\n\nReport: {report}"
