import os
import subprocess
import sys

import pytest

_FORGET_THE_INSTALL = """
import sys
sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in repr(finder).lower()]
sys.path[:] = [path for path in sys.path if "__editable__" not in path]
"""


@pytest.fixture
def without_the_project(tmp_path):
    """Runs Python code in a folder, where this project's editable install cannot be imported."""

    def run(code, folder):
        environment = {**os.environ, "HF_MODULES_CACHE": str(tmp_path / "modules")}
        command = [sys.executable, "-c", _FORGET_THE_INSTALL + code]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run
