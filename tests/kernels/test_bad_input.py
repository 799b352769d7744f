"""Whatever does not fit is a Python error, before a kernel sees an address."""

import pytest
import torch

from modeling_hit.kernels import cpu
from modeling_hit.outer_attention import outer_attention

from .cases import Case

GRAD_OUT, *TENSORS = Case().tensors()
GOOD = dict(zip(["query", "key", "value", "key_mask", "query_mask"], TENSORS, strict=True))
BAD_TENSORS = [
    ({"query": torch.zeros(2, 5, 3)}, ValueError, r"\[batch, heads, length, channels\], got \[2, 5, 3\]"),
    ({"key": torch.zeros(2, 1, 7, 4)}, ValueError, r"\[2, 1, keys, 3\].*\[2, 1, 7, 4\]"),
    ({"key": torch.zeros(1, 1, 7, 3), "value": torch.zeros(1, 1, 7, 3)}, ValueError, "to fit the query"),
    ({"value": torch.zeros(2, 1, 6, 3)}, ValueError, r"\[2, 1, 6, 3\]"),
    ({"value": GOOD["value"].half()}, TypeError, "float16"),
    ({name: GOOD[name].long() for name in ("query", "key", "value")}, TypeError, "floating dtype"),
    ({"key_mask": torch.ones(2, 7)}, TypeError, "key_mask must be torch.bool"),
    ({"key_mask": GOOD["query_mask"]}, ValueError, r"key_mask must be \[2, 7\], got \[2, 5\]"),
    ({"query_mask": GOOD["query_mask"][0]}, ValueError, r"query_mask must be \[2, 5\]"),
]
BAD_CALLS = [
    ({"key": GOOD["key"].to("meta")}, ValueError, "share a device"),
    ({"key_mask": GOOD["key_mask"].to("meta")}, ValueError, "key_mask must be on the query's device"),
    ({"form": "inner"}, ValueError, "form must be one of .* got 'inner'"),
    ({"activation": "relu"}, ValueError, "activation must be one of .* got 'relu'"),
]
needs_kernel = pytest.mark.skipif(not cpu.BACKENDS, reason="the C kernel is not built")


@pytest.mark.parametrize(("changed", "error", "message"), BAD_TENSORS + BAD_CALLS)
def test_the_function_names_what_is_wrong(changed, error, message):
    with pytest.raises(error, match=message):
        outer_attention(**GOOD | changed)


@needs_kernel
@pytest.mark.parametrize(("changed", "error", "message"), BAD_TENSORS)
def test_the_operators_check_for_themselves(changed, error, message):
    arguments = *(GOOD | changed).values(), False, False, True, 1.0, "c-portable"
    with pytest.raises(error, match=message):
        torch.ops.paradox_hit.outer_attention(*arguments)
    with pytest.raises(error, match=message):
        torch.ops.paradox_hit.outer_attention_backward(GRAD_OUT, *arguments)


@needs_kernel
def test_a_gradient_of_the_other_form():
    with pytest.raises(ValueError, match=r"grad_out must be \[2, 1, 5, 9\]"):
        torch.ops.paradox_hit.outer_attention_backward(
            GRAD_OUT, *TENSORS, False, True, True, 1.0, "c-portable"
        )


def test_a_kernel_that_does_not_exist():
    with pytest.raises(ValueError, match="no kernel 'c-sve'"):
        torch.ops.paradox_hit.outer_attention(*TENSORS, False, False, True, 1.0, "c-sve")


@pytest.mark.parametrize("name", ["key", "key_mask"])
def test_a_sparse_tensor(name):
    with pytest.raises(RuntimeError):
        outer_attention(**GOOD | {name: GOOD[name].to_sparse()})
