"""Show a run as a progress bar and, if a job fails, its cause.

Snakemake finds `--logger genequorum` by the name of this package.
"""

import logging
import sys
from pathlib import Path

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

BEFORE_THE_PLAN = ("download", "cohort", "external_cohort", "normalise", "describe_cohort", "plan")
STOPPED = "The step `{}` failed or was stopped. Run the same command to go on.\n"


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False
    saw_jobs = False

    def __post_init__(self) -> None:
        # Every Snakemake process imports this module, and few of them draw.
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = ("Jobs", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        self.bar = Progress(*columns, console=Console(stderr=True))
        self.task, self.tenths, self.planned = self.bar.add_task(""), 0, False
        self.causes: set[str] = set()
        self.errors: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        details = vars(record)
        if details.get("event") == LogEvent.PROGRESS:
            LogHandler.saw_jobs = True
            self.advance(details["done"], details["total"])
        elif details.get("event") == LogEvent.JOB_INFO:
            self.planned |= details["rule_name"] not in BEFORE_THE_PLAN
        elif details.get("event") == LogEvent.JOB_ERROR:
            self.explain(details["rule_name"], details["log"])
        elif record.levelno >= logging.ERROR:
            self.errors.append(record.getMessage())

    def advance(self, done: int, total: int) -> None:
        # The jobs before the plan print for themselves, and the total is not known yet.
        if not self.planned or self.causes:
            return
        self.bar.update(self.task, completed=done, total=total)
        if done == total:
            self.hide()
        elif self.bar.console.is_terminal:
            self.bar.start()
        elif (tenths := 10 * done // total) > self.tenths and total > 20:
            self.tenths = tenths
            print(f"{done} of {total} jobs done", file=sys.stderr)

    def explain(self, rule: str, logs: list[str]) -> None:
        self.hide()
        cause = "".join(Path(log).read_text("utf-8") for log in logs if Path(log).exists()).strip()
        if not cause.startswith("Error:") and not self.causes:
            cause = (STOPPED.format(rule) + cause).strip()
        if cause and cause not in self.causes:
            self.causes.add(cause)
            print(cause, file=sys.stderr)

    def hide(self) -> None:
        if self.bar.live.is_started:
            self.bar.stop()

    def close(self) -> None:
        """Snakemake's own errors add nothing once a job has said why it failed."""
        self.hide()
        while self.errors and not self.causes:
            print(self.errors.pop(0), file=sys.stderr)
        super().close()
