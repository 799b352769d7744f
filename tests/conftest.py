import os
import socket
import subprocess
import sys

import pytest

os.environ.setdefault("HF_HUB_OFFLINE", "1")
os.environ.setdefault("HF_EVALUATE_OFFLINE", "1")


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
