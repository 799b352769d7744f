import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

os.environ.setdefault("HF_HUB_OFFLINE", "1")
os.environ.setdefault("HF_EVALUATE_OFFLINE", "1")
os.environ.setdefault("PARADOX_HIT_CACHE", str(Path(__file__).parents[1] / "build" / "graphs"))

_HIDE_THE_PROJECT = """
import sys
from importlib.machinery import PathFinder

installed_paths = set(sys.path) - {""}

class OnlyCopies:
    '''Finds our packages only in the working directory, or in folders that are added to the path later.'''

    @staticmethod
    def find_spec(name, *_):
        if name in "modeling_hit modeling_paradox evaluate_metrics paradox_hit paradox_hit_models".split():
            if spec := PathFinder.find_spec(name, [path for path in sys.path if path not in installed_paths]):
                return spec
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

sys.meta_path.insert(0, OnlyCopies)
"""


@pytest.fixture
def command(capsys):
    """Runs `paradox-hit` in this process, and gives what it printed."""
    from paradox_hit.cli import main

    def command(*arguments):
        capsys.readouterr()
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return command


@pytest.fixture
def without_the_project(tmp_path):
    """Runs Python code as if this project were not installed, and gives the lines that it printed.

    It runs in `folder`, by default `tmp_path`. Its cache of the Hub is `tmp_path / "hub"`.
    """

    def run(code, *argv, folder=None, env=None):
        caches = {
            "HF_HOME": tmp_path,
            "HF_HUB_CACHE": tmp_path / "hub",
            "HF_MODULES_CACHE": tmp_path / "modules",
        }
        environment = {**os.environ, **{name: str(path) for name, path in caches.items()}, **(env or {})}
        command = [sys.executable, "-c", _HIDE_THE_PROJECT + code, *map(str, argv)]
        done = subprocess.run(
            command, cwd=folder or tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


@pytest.fixture
def two_ranks():
    """Runs a script or a module in two real CPU processes."""

    def two_ranks(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        launcher = [sys.executable, "-m", "torch.distributed.run", "--nnodes=1", "--nproc_per_node=2"]
        address = ["--master_addr=127.0.0.1", f"--master_port={port}"]
        loopback = "lo0" if sys.platform == "darwin" else "lo"
        environment = {**os.environ, "ACCELERATE_USE_CPU": "1", "GLOO_SOCKET_IFNAME": loopback}
        done = subprocess.run(
            [*launcher, *address, *map(str, arguments)],
            env=environment,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return two_ranks
