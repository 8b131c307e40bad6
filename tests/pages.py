"""What must hold of every report, whatever its outcome, cohorts and recipes."""

import numpy as np
from PIL import Image
from running import read

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE = {"width": 390, "height": 800}
PAPER = {"width": 730, "height": 1000}  # A4, less its margins
OPEN_ALL = "document.querySelectorAll('details').forEach((fold) => (fold.open = true))"
NOTHING_CUT_OFF = """() => document.documentElement.scrollWidth <= innerWidth &&
    [...document.querySelectorAll('.scroll')].every((own) => own.scrollWidth <= own.clientWidth + 1)
"""
SMALLEST_LABEL = 8.5 / 72  # inches


def open_page(browser, out, fragment="", **options):
    """With a list `faults`, of errors, dialogues and requests for anything else."""
    page, address = browser.new_page(**options), (out / "report.html").as_uri()
    page.set_default_timeout(20_000)
    page.faults = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: page.faults.append(happened))
    page.on(
        "request",
        lambda sent: sent.url.startswith((address, "data:", "blob:")) or page.faults.append(sent),
    )
    page.goto(address + fragment)
    return page


def check_figures(out):
    """Each has its vector file and its data, 300 dpi, and a clean edge, which no label crosses."""
    pictures = list((out / "figures").rglob("*.png"))
    for path in pictures:
        with Image.open(path) as image:
            assert (round(image.info["dpi"][0]), image.width) == (300, 1200), path
            pixels = np.asarray(image.convert("L"))
        assert min(pixels[[0, -1]].min(), pixels[:, [0, -1]].min()) > 250, path
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert len(read(path.with_suffix(".tsv"))), path
    return len(pictures)


def check_page(browser, out):
    """The text of the page, with everything unfolded, after checks on a phone and in print."""
    page = open_page(browser, out, viewport=PHONE)
    page.evaluate(OPEN_ALL)
    page.wait_for_function(NOTHING_CUT_OFF)
    widths = page.evaluate("[...document.images].map((own) => own.naturalWidth && own.width)")
    assert len(widths) == check_figures(out) == page.locator("figure a[download$=pdf]").count()
    assert min(widths) / 4 * SMALLEST_LABEL >= 10
    assert not page.evaluate(
        """[...document.querySelectorAll('a[href^="#"]')].map((link) => link.hash.slice(1))
        .filter((name) => !document.getElementById(name))"""
    )
    text = page.inner_text("body")
    assert not {"nan", "nan%", "inf"} & set(text.split())

    page.reload()
    page.set_viewport_size(PAPER)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate(
        "[...document.querySelectorAll('tbody tr, img, pre')].every((own) => own.checkVisibility())"
    )
    assert page.evaluate(NOTHING_CUT_OFF)
    assert page.faults == []
    page.close()
    return text
