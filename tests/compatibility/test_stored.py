import json
from pathlib import Path

import pytest

from modeling_hit.configuration_fame import FORMAT_VERSION

from .outputs import all_outputs


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_what_a_release_stored_gives_what_it_gave(version, tmp_path, capsys):
    stored = Path(__file__).with_name(f"format-{version}")
    expected = json.loads((stored / "expected.json").read_text())
    assert all_outputs(stored, tmp_path) == {
        name: pytest.approx(values, rel=1e-3, abs=1e-4) for name, values in expected.items()
    }
    assert "2/4" in capsys.readouterr().err.partition("training:")[2].partition("]")[0]  # it did resume
