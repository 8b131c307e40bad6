"""A figure's files, packed into the page, so that the page can be sent by itself."""

import gzip
import io
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from natsort import natsorted
from PIL import Image


@dataclass(frozen=True)
class Embedded:
    path: str
    """From the results folder, without a suffix."""
    picture: str
    size: tuple[int, int]
    pdf: str
    data: str


def packed(path: Path) -> str:
    return b64encode(gzip.compress(path.read_bytes(), 4, mtime=0)).decode()


def embed(path: Path, folder: Path) -> Embedded:
    """The picture has half the resolution and few colours, to keep the page small."""
    with Image.open(path) as image, io.BytesIO() as picture:
        small = image.reduce(2).quantize(128, Image.Quantize.FASTOCTREE)
        # The octree averages the background with its neighbours, which would leave it grey.
        colours = np.reshape(small.getpalette() or [], (-1, 3))
        colours[colours.min(axis=1) >= 248] = 255
        small.putpalette(colours.ravel().tolist())
        small.save(picture, "PNG")
        return Embedded(
            path.relative_to(folder).with_suffix("").as_posix(),
            b64encode(picture.getvalue()).decode(),
            small.size,
            *(packed(path.with_suffix(suffix)) for suffix in (".pdf", ".tsv")),
        )


def embedded(folder: Path, *parts: str) -> list[Embedded]:
    """The figure at these parts of a path, and any numbered ones after it. It may not exist."""
    stem = folder.joinpath("figures", *parts)
    paths = [
        *stem.parent.glob(f"{stem.name}.png"),
        *natsorted(stem.parent.glob(f"{stem.name}_[0-9]*.png")),
    ]
    return [embed(path, folder) for path in paths]
