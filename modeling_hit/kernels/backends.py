"""Which kernels this installation has, and which of them serves a call."""

import os
from importlib.util import find_spec
from types import ModuleType

import torch

from modeling_hit.kernels import cpu

DTYPES = (torch.float32, torch.bfloat16, torch.float16)
TRITON_INTERPRETS = os.environ.get("TRITON_INTERPRET") == "1"
BACKENDS = (*cpu.BACKENDS, *(["triton"] if find_spec("triton") else []))
# The widest heads whose Triton tiles fit 64 KiB of shared memory, which all recent NVIDIA GPUs have.
WIDEST_TRITON_HEAD = {"elementwise": 512, "outer": 64}


def fits(backend: str, head_size: int, form: str) -> bool:
    return backend != "triton" or head_size <= WIDEST_TRITON_HEAD[form]


def serves(backend: str, device_type: str) -> bool:
    if backend == "triton":
        return device_type == "cuda" or (device_type == "cpu" and TRITON_INTERPRETS)
    return device_type == "cpu" and backend in cpu.BACKENDS


def choose_backend(wanted: str, device_type: str, dtype: torch.dtype) -> str:
    """Take the wanted kernel where it can run, else the CPU's fastest, else plain torch."""
    if wanted == "torch" or dtype not in DTYPES:
        return "torch"
    if wanted != "auto" and serves(wanted, device_type):
        return wanted
    return cpu.BACKENDS[0] if device_type == "cpu" and cpu.BACKENDS else "torch"


def launcher(backend: str) -> ModuleType:
    """Return the module with the backend's `forward` and `backward`."""
    if backend != "triton":
        return cpu
    from modeling_hit.kernels import gpu  # Importing Triton is slow.

    return gpu
