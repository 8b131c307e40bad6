"""The one kind of error that is the user's to fix."""


class InputError(ValueError):
    """A problem in a file or setting. The message names the place and the remedy."""


DISK_FULL = "Error: the disk is full. Free some space, then run the same command to go on."
