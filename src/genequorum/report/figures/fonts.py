"""Fonts for whatever script the user's labels are in."""

import atexit
import logging
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
from fontTools import subset
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

OWN = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
COMMON = [*range(0x20, 0x7F), *map(ord, "–−…²ρ×")]
FALLBACKS: list[FT2Font] = []
"""The fonts that labels have needed so far."""


def register(path: str | Path) -> str:
    name = f"genequorum {len(font_manager.fontManager.ttflist)}"
    font_manager.fontManager.ttflist.append(font_manager.FontEntry(str(path), name=name))
    return name


@cache
def use_lean_font() -> None:
    """Cutting the whole font down anew for each PDF would be a third of the time to draw."""
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    options = subset.Options(hinting=False, glyph_names=True, notdef_outline=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM", "kern"]
    with subset.load_font(OWN, options) as font:
        cutter = subset.Subsetter(options)
        cutter.populate(unicodes=COMMON)
        cutter.subset(font)
        font.save(path := Path(folder.name, OWN.name))
    matplotlib.rcParams["font.family"] = [register(path)]


@cache
def installed() -> list[str]:
    """Plain sans-serif faces first. Matplotlib's own list misses fonts that came after it."""

    def oddness(path: str) -> tuple[int, str]:
        name = Path(path).name.lower()
        words = ("serif", "bold", "italic", "oblique", "light", "thin", "mono", "lastresort")
        return sum(word in name for word in words), name

    return sorted(font_manager.findSystemFonts(), key=oddness)


@cache
def opened(path: str) -> FT2Font | None:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return None
    return font if font.scalable else None


@cache
def drawable(character: str) -> str:
    """The character, once a font for it is in use. If no font has it, its sound or its number."""
    code = ord(character)
    if code in COMMON or any(font.get_char_index(code) for font in FALLBACKS):
        return character
    use_lean_font()
    for path in (path for paths in (lambda: [str(OWN)], installed) for path in paths()):
        if (font := opened(path)) and font.get_char_index(code):
            FALLBACKS.append(font)
            matplotlib.rcParams["font.family"] += [register(path)]
            return character
    from slugify import slugify  # which few studies need

    logging.warning("No font has %r. Install one, such as Noto Sans, and draw again.", character)
    return slugify(character, lowercase=False, separator="") or f"[{code:X}]"
