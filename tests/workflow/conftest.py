import pytest
from running import genequorum, write_study


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The results of the default test study, on two cores and without any fault."""
    folder = tmp_path_factory.mktemp("reference")
    genequorum("run", write_study(folder), "--cores", 2)
    return folder / "results"
