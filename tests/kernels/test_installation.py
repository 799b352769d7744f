"""Which path runs, with and without a compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from modeling_hit.kernels import cpu
from modeling_hit.outer_attention import outer_attention_backend, use_outer_attention_backend

ROOT = Path(__file__).parents[2]
WITHOUT_KERNELS = """
import sys, torch
sys.modules[sys.argv[1]] = None  # Importing it now fails.
from modeling_hit.outer_attention import outer_attention, outer_attention_backend
ones = torch.ones(1, 1, 2, 1)
print(outer_attention_backend(), outer_attention(ones, ones, 3 * ones).sum().item())
"""


@pytest.mark.skipif(os.name != "posix" or not shutil.which("cc"), reason="needs a C compiler")
def test_with_a_compiler_the_fastest_kernel_is_the_default():
    with use_outer_attention_backend("auto"):
        assert cpu.BACKENDS[-1] == "c-portable"
        assert outer_attention_backend() == cpu.BACKENDS[0]
    if torch.backends.cpu.get_cpu_capability() == "AVX512":
        assert cpu.BACKENDS == ("c-avx512", "c-avx2", "c-portable")


def test_torch_serves_what_no_default_kernel_does():
    with use_outer_attention_backend("auto"):
        assert outer_attention_backend("cuda") == outer_attention_backend("mps") == "torch"
        assert outer_attention_backend("cpu", torch.float64) == "torch"


def test_a_choice_of_backend_is_checked_and_ends_with_its_block():
    before = outer_attention_backend()
    with pytest.raises(ValueError, match="got 'fastest'"), use_outer_attention_backend("torch"):
        assert outer_attention_backend() == "torch"
        use_outer_attention_backend("fastest").__enter__()
    assert outer_attention_backend() == before


@pytest.mark.parametrize("missing", ["modeling_hit.kernels._outer_cpu", "modeling_hit.kernels"])
def test_without_the_kernels_the_torch_path_runs(missing):
    environment = os.environ | {"PARADOX_HIT_BACKEND": "auto"}
    command = [sys.executable, "-c", WITHOUT_KERNELS, missing]
    assert subprocess.check_output(command, env=environment, text=True).split() == ["torch", "6.0"]


def test_a_wheel_builds_without_a_compiler(tmp_path):
    pytest.importorskip("setuptools", minversion="70.1")
    for name in "setup.py", "setup.cfg", "README.md", "LICENSE":
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "modeling_hit", tmp_path / "modeling_hit", ignore=shutil.ignore_patterns("*.so"))
    (tmp_path / "model_cards").mkdir()
    command = [sys.executable, "-c", "from setuptools.build_meta import build_wheel; build_wheel('dist')"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"CC": str(tmp_path / "no-compiler")}, check=True)

    (wheel,) = (tmp_path / "dist").iterdir()
    shutil.unpack_archive(wheel, tmp_path / "installed", "zip")
    assert "-cp311-abi3-" in wheel.name
    assert (tmp_path / "installed/modeling_hit/outer_attention.py").exists()
    assert not list((tmp_path / "installed").rglob("*.so"))
