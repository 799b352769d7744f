"""The Triton kernels without a GPU. With one, the `triton-gpu` cases of the other files run too."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from modeling_hit.kernels.backends import WIDEST_TRITON_HEAD
from modeling_hit.outer_attention import outer_attention, outer_attention_backend, use_outer_attention_backend
from modeling_hit.outer_oracle import naive_outer_attention

triton = pytest.importorskip("triton")
pytestmark = pytest.mark.skipif(os.environ.get("TRITON_INTERPRET") == "1", reason="already interpreting")


def test_asking_for_triton_changes_the_gpu_alone():
    with use_outer_attention_backend("triton"):
        assert outer_attention_backend("cuda") == "triton"
        assert outer_attention_backend("cpu") != "triton"


def test_the_interpreter_agrees_with_the_oracle():
    tests = str(Path(__file__).with_name("test_agreement.py"))
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        tests,
        "-k",
        "triton-interpreted",
    ]
    run = subprocess.run(command, env=os.environ | {"TRITON_INTERPRET": "1"}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "skipped" not in run.stdout


def compile_for_gpu(name: str, dtype: str, constants: dict[str, int], capability: int = 80):
    from modeling_hit.kernels import gpu

    kernel = getattr(gpu, name)
    signature = (
        dict.fromkeys(kernel.arg_names, (f"*{dtype}", *["i32"] * 4))
        | dict.fromkeys(["key_mask", "query_mask"], ("*i1", "i32", "i32"))
        | dict.fromkeys(["origins", "norms", "means"], ("*fp32", *["i32"] * 4))
        | dict.fromkeys(["heads", "queries", "keys", "channels", "lead"], "i32")
        | dict.fromkeys(constants, "constexpr")
        | {"scale": "fp32"}
    )
    source = triton.compiler.ASTSource(
        kernel, {name: signature[name] for name in kernel.arg_names}, constants
    )
    return triton.compile(source, triton.backends.compiler.GPUTarget("cuda", capability, 32))


@pytest.mark.parametrize("name", ["attend", "differentiate_queries", "differentiate_keys"])
@pytest.mark.parametrize(("dtype", "outer", "softmax"), [("bf16", False, True), ("fp16", True, False)])
def test_the_kernels_compile_to_gpu_code(name, dtype, outer, softmax, tmp_path, monkeypatch):
    """The interpreter accepts much that the compiler does not."""
    from modeling_hit.kernels.gpu import tile_sizes

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    constants = {"OUTER": outer, "SOFTMAX": softmax, **tile_sizes(queries=2, channels=16, outer=outer)}
    assert compile_for_gpu(name, dtype, constants).asm["cubin"]


@pytest.mark.parametrize(("form", "head_size"), WIDEST_TRITON_HEAD.items())
def test_the_widest_head_fits_a_gpus_shared_memory(form, head_size, tmp_path, monkeypatch):
    from modeling_hit.kernels.gpu import tile_sizes

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    constants = {"OUTER": form == "outer", "SOFTMAX": True, **tile_sizes(512, head_size, form == "outer")}
    # Of the three kernels, this one needs the most.
    assert compile_for_gpu("differentiate_keys", "fp32", constants).metadata.shared <= 64 * 1024


def test_a_wider_head_takes_the_torch_path(monkeypatch):
    monkeypatch.setattr("modeling_hit.kernels.backends.TRITON_INTERPRETS", True)  # Triton then serves the CPU
    monkeypatch.setattr("modeling_hit.outer_attention.fused_outer_attention", None)
    tensors = torch.randn(3, 1, 1, 2, 96, generator=torch.Generator().manual_seed(0))
    with use_outer_attention_backend("triton"):
        assert outer_attention_backend() == "triton"
        torch.testing.assert_close(
            outer_attention(*tensors, form="outer"), naive_outer_attention(*tensors, form="outer")
        )
