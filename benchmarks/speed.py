"""Time and memory of PARADOX beside a BART of the same shape, in one run: python benchmarks/speed.py"""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import operator_speed
import torch
from operator_speed import BATCH, LENGTH, Row, Step, median_milliseconds, peak_megabytes, row
from torch.profiler import profile
from transformers import BartConfig, BartForConditionalGeneration, LlamaConfig, LlamaForCausalLM, logging

from modeling_hit.outer_attention import outer_attention_backend
from modeling_hit.released import released_checkpoint
from modeling_paradox import ParadoxConfig, ParadoxForConditionalGeneration

PERSONAS = 2000
SAMPLED_SHARE = 0.25
SHAPE = {
    "vocab_size": 8000,
    "d_model": 256,
    "encoder_layers": 3,
    "decoder_layers": 3,
    "encoder_attention_heads": 8,
    "decoder_attention_heads": 8,
    "encoder_ffn_dim": 2048,
    "decoder_ffn_dim": 2048,
}


def bart(**changes: Any) -> Any:
    return BartForConditionalGeneration(BartConfig(**{**SHAPE, **changes}, forced_eos_token_id=None))


def paradox(**changes: Any) -> Any:
    """The paper's architecture: FAME in every attention, a randomized persona, and alignment."""
    return ParadoxForConditionalGeneration(ParadoxConfig(**{**SHAPE, **changes}, num_personas=PERSONAS))


def random_inputs(model: Any, batch: int) -> dict[str, torch.Tensor]:
    ids = torch.randint(4, model.config.vocab_size, (batch, LENGTH))
    personas = {"persona_ids": torch.randint(PERSONAS, (batch,))} if hasattr(model, "alignment") else {}
    return {"input_ids": ids, "attention_mask": torch.ones_like(ids), **personas}


def training_step(model: Any) -> Step:
    inputs, labels = random_inputs(model, BATCH), random_inputs(model, BATCH)["input_ids"]
    optimizer = torch.optim.AdamW(model.train().parameters(), lr=1e-4)

    def step() -> None:
        model(**inputs, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def training_row(name: str, target: str, **changes: Any) -> Row:
    ours, peer = median_milliseconds(training_step(paradox(**changes)), training_step(bart()), rounds=5)
    return row(f"Training step {name} ÷ BART", ours, peer, "ms", ours / peer, target)


def training_megabytes(build: Any, vocab_size: int) -> tuple[float, float]:
    """The process's peak over three steps, and how much of it came after the imports."""
    before = peak_megabytes()
    step = training_step(build(vocab_size=vocab_size))
    for _ in range(3):
        step()
    return peak_megabytes(), peak_megabytes() - before


def memory_rows() -> Iterator[Row]:
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as processes:
        (_, ours), (_, peer) = processes.map(training_megabytes, (paradox, bart), [SHAPE["vocab_size"]] * 2)
        yield row("Peak training memory, beyond the imports, ÷ BART", ours, peer, "MB", ours / peer, "≤ 1.3")
        (ours, _), (peer, _) = processes.map(training_megabytes, (paradox, bart), [30_000] * 2)
        yield row("Peak of the whole process at V=30,000 ÷ BART", ours, peer, "MB", ours / peer, "< 3000 MB")


def generation_row(batch: int, target: str) -> Row:
    def step(model: Any) -> Step:
        lengths = {"min_new_tokens": LENGTH, "max_new_tokens": LENGTH}
        return partial(model.eval().generate, **random_inputs(model, batch), **lengths, do_sample=False)

    times = median_milliseconds(step(paradox()), step(bart()), rounds=7)
    ours, peer = (1000 * batch * LENGTH / time for time in times)
    return row(f"Generated tokens a second, batch {batch}, ÷ BART", ours, peer, "/s", ours / peer, target)


def llama_like(model: Any) -> Any:
    """A stock Llama of the same width and vocabulary, with the layers that bring it nearest in parameters."""
    like = model.config
    per_layer = like.d_model * (4 * like.d_model + 3 * like.decoder_ffn_dim)
    return LlamaForCausalLM(
        LlamaConfig(
            vocab_size=like.vocab_size,
            hidden_size=like.d_model,
            intermediate_size=like.decoder_ffn_dim,
            num_hidden_layers=round((model.num_parameters() - like.vocab_size * like.d_model) / per_layer),
            num_attention_heads=like.decoder_attention_heads,
            tie_word_embeddings=True,
            pad_token_id=like.pad_token_id,
        )
    ).eval()


def llama_row(batch: int) -> Row:
    """Both read a history, and then draw one text for each row with the released sampling settings."""
    model = ParadoxForConditionalGeneration.from_pretrained(released_checkpoint("paradox-hinglish-large"))
    llama, inputs = llama_like(model), random_inputs(model, batch)
    names = ("do_sample", "temperature", "top_k", "min_p", "repetition_penalty", "no_repeat_ngram_size")
    settings = {name: getattr(model.generation_config, name) for name in names}
    settings |= {"min_new_tokens": LENGTH, "max_new_tokens": LENGTH, "max_length": None}
    history = {name: inputs[name] for name in ("input_ids", "attention_mask")}
    steps = partial(model.generate, **inputs, **settings), partial(llama.generate, **history, **settings)
    ours, peer = (1000 * batch * LENGTH / time for time in median_milliseconds(*steps, rounds=5))
    sizes = f"{model.num_parameters() / 1e6:.1f}M ÷ Llama {llama.num_parameters() / 1e6:.1f}M"
    return row(
        f"Tokens a second, batch {batch}, paradox-hinglish-large {sizes}",
        ours,
        peer,
        "/s",
        ours / peer,
        "≥ 1.5",
    )


def training_rows() -> Iterator[Row]:
    yield training_row("without alignment", "≤ 1.0", use_alignment=False)
    yield training_row("with alignment", "≤ 1.7")
    sampled = f"with alignment_gradient_share={SAMPLED_SHARE}"
    yield training_row(sampled, "none", alignment_gradient_share=SAMPLED_SHARE)


PARTS: dict[str, Callable[[], Iterable[Row]]] = {
    "operator": operator_speed.measure,
    "training": training_rows,
    "memory": memory_rows,
    "generation": lambda: map(generation_row, (1, BATCH), ("≥ 3.5", "≥ 2")),
    "llama": lambda: map(llama_row, (1, BATCH)),
}


def measure(parts: Iterable[str] = PARTS) -> Iterator[Row]:
    for part in parts:
        yield from PARTS[part]()


def print_profile() -> None:
    step = training_step(paradox())
    step()
    with profile() as profiled:
        step()
    events = sorted(profiled.key_averages(), key=lambda event: -event.self_cpu_time_total)
    total = sum(event.self_cpu_time_total for event in events)
    for event in events[:15]:
        print(f"{event.self_cpu_time_total / total:6.1%}  {event.key}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    parser.add_argument("--profile", action="store_true", help="instead, show where a step's time goes")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="measure just these")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    logging.set_verbosity_error()
    if arguments.profile:
        print_profile()
    elif arguments.json:
        print(json.dumps(list(measure(arguments.only)), indent=2))
    else:
        print(f"backend: {outer_attention_backend()}, threads: {torch.get_num_threads()}")
        for result in measure(arguments.only):
            print(operator_speed.ROW_FORMAT.format(**result), flush=True)


if __name__ == "__main__":
    main()
