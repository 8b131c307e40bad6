"""Snakemake finds `--logger genequorum` by this package's name."""

from genequorum.cli.progress import RunDisplay as LogHandler

__all__ = ["LogHandler"]
