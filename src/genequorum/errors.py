"""The one kind of error that is the user's to fix, and making sure that messages can be shown."""

import errno
import io
import sys


class InputError(ValueError):
    """A problem in a file or setting. The message names the place and the remedy."""


NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
DISK_FULL = "Error: the disk is full. Free some space, then run the same command to go on."


def print_any_text() -> None:
    """Under a locale that lacks a label's letters, show their codes in place of failing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
