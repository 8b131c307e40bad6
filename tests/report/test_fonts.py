"""Labels in any script. Each case has a process of its own, as fonts stay once they are loaded."""

import sys

import pytest
from running import call

DRAW = """
import sys, warnings
from pathlib import Path
import pandas as pd
from genequorum.report.figures import fonts, plot, style
warnings.simplefilter("error")  # Matplotlib warns of each glyph that it lacks
if sys.argv[2] == "bare":
    fonts.installed = list
figure = plot.Plot("Ωμέγα Стадия مرحلة", pd.DataFrame())
figure.key(figure.axes.plot([0, 1]), ["肺癌"])
plot.save_figures(Path(sys.argv[1]), {"figure": figure}, "肺癌")
print(ascii(style.short("肺癌 Стадия")))
"""


@pytest.mark.needs_cjk_font
def test_a_font_is_found_for_each_script(tmp_path):
    assert call(sys.executable, "-c", DRAW, tmp_path, "whole").strip() == ascii("肺癌 Стадия")


def test_without_a_font_a_label_is_spelt_in_latin_letters(tmp_path):
    said = call(sys.executable, "-c", DRAW, tmp_path, "bare")
    assert "Install one" in said
    assert ascii("FeiYan Стадия") in said
