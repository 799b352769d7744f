import os
from collections.abc import Iterator

import pytest
import torch

from modeling_hit.outer_attention import BACKENDS, outer_attention_backend, use_outer_attention_backend

PATHS = {
    "c-avx512": ("c-avx512", "cpu"),
    "c-avx2": ("c-avx2", "cpu"),
    "c-portable": ("c-portable", "cpu"),
    "torch": ("torch", "cpu"),
    "torch-gpu": ("torch", "cuda"),
    "triton-gpu": ("triton", "cuda"),
}
# Triton reads the variable when it is first imported, so test_triton.py sets it for a process of its own.
if os.environ.get("TRITON_INTERPRET") == "1":
    PATHS["triton-interpreted"] = ("triton", "cpu")


@pytest.fixture(scope="module", params=PATHS)
def backend(request: pytest.FixtureRequest) -> str:
    name, device = PATHS[request.param]
    if name not in BACKENDS:
        pytest.skip(f"{name} is not available here")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    return request.param


@pytest.fixture
def device(backend: str) -> Iterator[str]:
    """Run the test once on each path, with tensors on the device that this yields."""
    name, device = PATHS[backend]
    with use_outer_attention_backend(name):
        assert outer_attention_backend(device) == name
        yield device
