import shutil

import pytest
from pages import QUIET
from playwright.sync_api import sync_playwright
from running import genequorum, write_study


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The results of the default test study, on two cores and without any fault."""
    folder = tmp_path_factory.mktemp("reference")
    genequorum("run", write_study(folder), "--cores", 2)
    return folder / "results"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
