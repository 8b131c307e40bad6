"""What to call the sample in each file of a folder."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd

from genequorum.source.gdc.catalogue import POOLED, catalogue, plain_file_name, sample_ids
from genequorum.source.local.sample_ids import SampleTable, refuse_repeats
from genequorum.source.paths import gdc_cart
from genequorum.source.quantifiers import stem
from genequorum.source.sample_files import sample_name
from genequorum.study.data import Source


def name_samples(
    source: Source, files: list[Path], own_names: list[str], table: SampleTable | None
) -> tuple[pd.DataFrame, np.ndarray, dict[str, str]]:
    """The samples, a mask of the files that they are, and the reasons for the rest.

    A file goes by several names, and those that the sample table uses are taken.
    """
    assert source.expression
    namings = [*_from_paths(source.expression, files), [path.name for path in files], own_names]
    namings.append([plain_file_name(path.name) for path in files])
    refuse_repeats(namings[0], source.expression)
    namings += [shorter for names in namings for shorter in _shortened(names)]
    columns, kept = pd.DataFrame(index=range(len(files))), np.ones(len(files), bool)
    if cart := gdc_cart(source, files):
        ids = sample_ids(catalogue(cart, []))
        listed = {file.name: file for file in ids}
        described = [listed.get(plain_file_name(path.name)) for path in files]
        barcodes = zip(described, namings[0], strict=True)
        namings.insert(0, [ids[file] if file else name for file, name in barcodes])
        kept[:] = [not (file and file.pooled) for file in described]
        columns["patient"] = [file.patient if file else "" for file in described]
        columns["sample_type"] = [file.sample_type if file else "" for file in described]
        columns["is_ffpe"] = [str(file.is_ffpe) if file else "" for file in described]
    namings = [names for names in namings if all(names) and len(set(names)) == len(names)]
    matched = np.array([table.id_column(names)[1] if table else 0 for names in namings])
    # The plainer names come first, and a few absent samples do not rule them out.
    names = namings[np.argmax(matched >= 0.75 * matched.max())]
    samples = columns.set_axis(pd.Index(names))
    return samples[kept], kept, dict.fromkeys(samples.index[~kept], POOLED)


def _from_paths(root: Path, files: list[Path]) -> list[list[str]]:
    """The parts of the paths that tell the files apart: each by itself, deepest first, then all."""
    if len(files) == 1:
        return [[sample_name(files[0])], [files[0].parent.name]]
    parts = [[*path.relative_to(root).parts[:-1], stem(path.name)] for path in files]
    depth = max(map(len, parts))
    levels = list(zip(*([""] * (depth - len(own)) + own for own in parts), strict=True))
    varying = [level for level in levels if len(set(level)) > 1] or levels[-1:]
    joined = ["/".join(filter(None, own)) for own in zip(*varying, strict=True)]
    single = [[sample_name(path) for path in files], *map(list, reversed(levels))]
    return [*(names for names in single if all(names) and len(set(names)) == len(names)), joined]


def _shortened(names: list[str]) -> list[list[str]]:
    """Without the words that all names end in, or start with, and without GEO's accession."""
    words = [re.split(r"(?=[._ -])", name) for name in names]
    # commonprefix compares any sequences, not only paths.
    ending = len(os.path.commonprefix([own[::-1] for own in words]))  # noqa: RUF071
    start = len(os.path.commonprefix(words))  # noqa: RUF071
    start = start or int(all(name.startswith("GSM") for name in names))
    bodies = [own[: len(own) - ending] for own in words]
    middles = [["".join(own[start:])[bool(start) :] for own in part] for part in (words, bodies)]
    # What is left of "tumour_1" must not be matched to a row's number.
    middles = [own for own in middles if not any(name.isdecimal() for name in own)]
    # The samples' own names may end alike too.
    partly = [["".join(own[:-count]) for own in words] for count in range(1, ending)]
    return [["".join(own) for own in bodies], *middles, *partly]
