"""Time and memory of outer-product attention, each beside its peer: python benchmarks/operator_speed.py"""

import argparse
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from modeling_hit.outer_attention import ACTIVATIONS, outer_attention, outer_attention_backend
from modeling_hit.outer_oracle import naive_outer_attention

BATCH, HEADS, LENGTH, CHANNELS = 32, 8, 40, 32
SCALE = CHANNELS**-0.5
ROW_FORMAT = "{measure:<70} {ours:7.1f} {peer:7.1f} {unit}  {ratio:5.2f}  target: {target}"

Row = dict[str, Any]
Step = Callable[[], object]


def random_heads(batch: int, length: int, width: int = CHANNELS) -> Tensor:
    """[batch, heads, length, width], stored as a projection leaves it."""
    return torch.randn(batch, length, HEADS, width).transpose(1, 2)


def training_step(
    attend: Callable[..., Tensor], out_width: int = CHANNELS, batch: int = BATCH, length: int = LENGTH
) -> Step:
    torch.manual_seed(0)
    inputs = [random_heads(batch, length).requires_grad_() for _ in range(3)]
    grad_out = random_heads(batch, length, out_width)
    return lambda: torch.autograd.grad(attend(*inputs, scale=SCALE), inputs, grad_out)


def decoding_step(attend: Callable[..., Tensor]) -> Step:
    return partial(attend, random_heads(1, 1), random_heads(1, LENGTH), random_heads(1, LENGTH), scale=SCALE)


def seconds() -> float:
    """CPU time on one thread, which other programs disturb less. With more threads, the time on the wall."""
    return time.process_time() if torch.get_num_threads() == 1 else time.perf_counter()


def median_milliseconds(ours: Step, peer: Step, rounds: int) -> tuple[float, float]:
    """The two take turns, so that a change in the machine's load reaches both. A first round warms up."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(1 + rounds):
        for step, taken in zip((ours, peer), times, strict=True):
            start = seconds()
            step()
            taken.append(1000 * (seconds() - start))
    return statistics.median(times[0][1:]), statistics.median(times[1][1:])


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def step_megabytes(length: int) -> float:
    """How far a step and its tensors raise the resident peak, which also sees the kernel's own memory."""
    training_step(outer_attention, batch=1)()
    before = peak_megabytes()
    training_step(outer_attention, length=length)()
    return peak_megabytes() - before


def row(name: str, ours: float, peer: float, unit: str, ratio: float, target: str) -> Row:
    return {"measure": name, "ours": ours, "peer": peer, "unit": unit, "ratio": ratio, "target": target}


def elementwise_row(activation: str = "softmax", causal: bool = False) -> Row:
    ours, peer = median_milliseconds(
        training_step(partial(outer_attention, activation=activation, causal=causal)),
        training_step(partial(scaled_dot_product_attention, is_causal=causal)),
        rounds=40,
    )
    name = f"Element-wise operator ({activation}{', causal' if causal else ''}) ÷ dot-product attention"
    return row(name, ours, peer, "ms", ours / peer, "≤ 0.5")


def outer_row(activation: str = "softmax") -> Row:
    ours, peer = (
        training_step(partial(attend, form="outer", activation=activation), out_width=CHANNELS**2)
        for attend in (outer_attention, naive_outer_attention)
    )
    ours_time, peer_time = median_milliseconds(ours, peer, rounds=7)
    name = f"Outer-product operator ({activation}), times faster than the oracle"
    return row(name, ours_time, peer_time, "ms", peer_time / ours_time, "≥ 8")


def memory_row() -> Row:
    # A spawned process would inherit this one's peak. One forked from a fresh server does not.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as processes:
        long, short = processes.map(step_megabytes, (10 * LENGTH, LENGTH))
    return row(
        f"Operator memory, {10 * LENGTH} tokens ÷ {LENGTH}", long, short, "MB", long / short, "about 10"
    )


def decoding_row() -> Row:
    with torch.no_grad():
        steps = decoding_step(outer_attention), decoding_step(scaled_dot_product_attention)
        ours, peer = median_milliseconds(*steps, rounds=2000)
    return row(
        "One decoding step ÷ dot-product attention", 1000 * ours, 1000 * peer, "µs", ours / peer, "none"
    )


def measure() -> list[Row]:
    """One row for each target. Times are of the forward and the backward pass together."""
    return [elementwise_row(), outer_row(), memory_row()]


def measure_variants() -> list[Row]:
    causal = [elementwise_row(activation, causal=True) for activation in ACTIVATIONS]
    return [elementwise_row("tanh"), *causal, outer_row("tanh"), decoding_row()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="also tanh, causal masks and the decoding step")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    arguments = parser.parse_args()
    rows = measure() + (measure_variants() if arguments.all else [])
    if arguments.json:
        print(json.dumps(rows, indent=2))
        return
    print(f"backend: {outer_attention_backend()}, threads: {torch.get_num_threads()}")
    for result in rows:
        print(ROW_FORMAT.format(**result))


if __name__ == "__main__":
    main()
