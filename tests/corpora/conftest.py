import pytest


@pytest.fixture
def write(tmp_path):
    """Write text as UTF-8, or bytes, with line ends exactly as given."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
