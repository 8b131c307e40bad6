import pytest

from genequorum.source.read import read_source
from genequorum.study.data import Source
from genequorum.study.remote import Services


@pytest.fixture
def read_files(tmp_path):
    """Reads text, bytes, or whatever a function writes to the path that it is given."""

    def save(name, content):
        path = tmp_path / name
        if callable(content):
            content(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(expression, samples=None, name="values.csv", nominal=False, extra=(), **options):
        source = Source(
            expression=save(name, expression),
            samples=samples and save("samples.csv", samples),
            nominal=nominal,
            extra_features=list(extra),
        )
        return read_source(source, Services(), **options)

    return read
