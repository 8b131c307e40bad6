"""Show a run as a progress bar and, if a job fails, its cause."""

import errno
import logging
import os
import sys
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from genequorum.errors import DISK_FULL
from genequorum.launch.folder import WORK

INTERRUPTED = "Interrupted. Run the same command to go on."


class RunDisplay(logging.Filter):
    """A filter on Snakemake's logger. With `plain`, it only watches and lets everything pass."""

    def __init__(self, plain: bool) -> None:
        super().__init__()
        self.plain, self.nothing_to_do, self.failed, self.tenths = plain, False, False, 0
        self.bar = Progress(
            "Jobs",
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            console=Console(stderr=True),
        )
        self.task = self.bar.add_task("")
        self.causes: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        details, message = record.__dict__, str(record.msg)
        self.nothing_to_do |= message.startswith("Nothing to be done")
        if os.strerror(errno.ENOSPC) in message:
            self.say(DISK_FULL)
        if self.plain:
            return True
        event = str(details.get("event"))
        if event == "progress":
            self.advance(details["done"], details["total"])
        elif event == "job_error":
            self.explain(details["rule_name"], details["log"])
        elif message.startswith("Terminating processes on user request"):
            self.say(INTERRUPTED)
        about_a_job = self.failed or "CalledProcessError" in message
        return record.levelno >= logging.ERROR and not about_a_job

    def advance(self, done: int, total: int) -> None:
        # The jobs before the plan print for themselves, and the total is not known yet.
        if not Path(WORK, "plan.json").exists() or self.failed:
            return
        self.bar.update(self.task, completed=done, total=total)
        if done == total:
            self.close()
        elif self.bar.console.is_terminal:
            self.bar.start()
        elif (tenths := 10 * done // total) > self.tenths and total > 20:
            self.tenths = tenths
            print(f"{done} of {total} jobs done", file=sys.stderr)

    def explain(self, rule: str, logs: list[str]) -> None:
        cause = "".join(Path(log).read_text("utf-8") for log in logs if Path(log).exists()).strip()
        if not cause.startswith("Error:") and not self.failed:
            cause = f"The step `{rule}` failed or was stopped. Run again to go on.\n{cause}".strip()
        self.say(cause)

    def say(self, cause: str) -> None:
        self.close()
        if cause and cause not in self.causes:
            self.causes.add(cause)
            print(cause, file=sys.stderr)
        self.failed = True

    def close(self) -> None:
        if self.bar.live.is_started:
            self.bar.stop()
