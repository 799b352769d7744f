"""The shipped tagger beside multilingual BERT on the same tweets: throughput, latency and a cold start.

OMP_NUM_THREADS=1 python benchmarks/tagger_speed.py    # it needs the onnx extra
"""

import argparse
import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import onnxruntime
import torch
from operator_speed import seconds
from process_cost import cost_of
from transformers import AutoModelForTokenClassification, AutoTokenizer, logging

from modeling_hit import WordTagger
from modeling_hit.onnx_models import OnnxTagger
from modeling_hit.outer_attention import outer_attention_backend
from modeling_hit.predictors import length_batches
from modeling_hit.released import SHIPPED_TAGGER
from modeling_hit.words import split_words
from paradox_hit.corpora import load_task_data
from paradox_hit.corpora.same_text import text_key
from paradox_hit.serving.onnx_export import export_onnx

BASELINE = "google-bert/bert-base-multilingual-cased"
PARTS = ("throughput", "latency", "start")
WARM_UP = 20  # texts

Tag = Callable[[list[str]], object]


@torch.inference_mode()
def tag_with_bert(logits_of: Callable[..., Any], tokenizer: Any, texts: list[str]) -> list[list[int]]:
    """Batches are sorted by length, so that the baseline wastes little on padding."""
    encoded = tokenizer(list(map(split_words, texts)), is_split_into_words=True, truncation=True)
    tags: list[list[int]] = [[] for _ in texts]
    for rows in length_batches(list(map(len, encoded.input_ids)), 1024):
        batch = tokenizer.pad({"input_ids": [encoded.input_ids[row] for row in rows]}, return_tensors="pt")
        for row, labels in zip(rows, logits_of(**batch).argmax(-1).tolist(), strict=True):
            words = encoded.word_ids(row)
            tags[row] = [labels[at] for at, word in enumerate(words) if word not in (None, words[at - 1])]
    return tags


def load_bert(**settings: Any) -> Any:
    """An untrained head costs what a trained one does."""
    return AutoModelForTokenClassification.from_pretrained(BASELINE, num_labels=3, **settings)


def bert_in_torch(dtype: str) -> Tag:
    model = load_bert(dtype=dtype)
    tokenizer = AutoTokenizer.from_pretrained(BASELINE)
    return partial(tag_with_bert, lambda **batch: model(**batch).logits, tokenizer)


def bert_in_onnx(file: Path) -> Tag:
    tokenizer = AutoTokenizer.from_pretrained(BASELINE)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            load_bert(attn_implementation="eager"),
            (tokenizer("kya hua today", return_tensors="pt").input_ids,),  # one text needs no mask
            file,
            input_names=["ids"],
            dynamic_axes={"ids": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file, options)
    return partial(
        tag_with_bert, lambda input_ids, **_: session.run(None, {"ids": input_ids.numpy()})[0], tokenizer
    )


def seconds_of(
    systems: Mapping[str, Tag], warm_up: list[str], calls: Sequence[list[str]]
) -> dict[str, list[float]]:
    """The systems take turns, so that a busy moment hits them alike. None sees a text twice."""
    taken: dict[str, list[float]] = {name: [] for name in systems}
    for texts in [warm_up[: len(calls[0])], *calls]:
        for name, tag in systems.items():
            start = seconds()
            tag(texts)
            taken[name].append(seconds() - start)
    return {name: own[1:] for name, own in taken.items()}


def compared(unit: str, figures: Mapping[str, float], peer: str) -> dict[str, object]:
    ratios = {name: round(figure / figures[peer], 3) for name, figure in figures.items() if name != peer}
    return {unit: {name: round(figure, 2) for name, figure in figures.items()}, f"over_{peer}": ratios}


def throughput(ours: Mapping[str, Tag], tweets: list[str], args: argparse.Namespace) -> dict[str, object]:
    systems = {**ours, **{f"mbert_{dtype}": bert_in_torch(dtype) for dtype in args.dtypes}}
    calls = [tweets[start : start + args.texts] for start in range(0, args.texts * args.rounds, args.texts)]
    words = [sum(len(split_words(text)) for text in texts) for texts in calls]
    speeds = {
        name: median(count / time for count, time in zip(words, times, strict=True))
        for name, times in seconds_of(systems, tweets[-WARM_UP:], calls).items()
    }
    return compared("words_per_second", speeds, f"mbert_{args.dtypes[0]}")


def latency(ours: Mapping[str, Tag], tweets: list[str], count: int, scratch: Path) -> dict[str, object]:
    systems = {**ours, "mbert_onnx": bert_in_onnx(scratch / "mbert.onnx")}
    taken = seconds_of(systems, tweets[-1:], [[text] for text in tweets[:count]])
    return compared("median_ms", {name: 1000 * median(own) for name, own in taken.items()}, "mbert_onnx")


def cold_start(text: str, rounds: int, scratch: Path) -> dict[str, object]:
    """Whole processes. The first round fills the caches: the graph's, and the system's of files."""
    (file := scratch / "text.txt").write_text(text, encoding="utf-8")
    lines = {
        "tag": ("-c", "from paradox_hit.cli import main; main()", "tag", file),
        "import_bert": ("-c", "from transformers import BertModel"),
    }
    costs = [[cost_of(*line) for line in lines.values()] for _ in range(1 + rounds)]
    by_name = dict(zip(lines, zip(*costs[1:], strict=True), strict=True))
    times = {name: median(cost.cpu_seconds for cost in own) for name, own in by_name.items()}
    peaks = {name: max(cost.peak_megabytes for cost in own) for name, own in by_name.items()}
    return {**compared("cpu_seconds", times, "import_bert"), "peak_megabytes": peaks}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--texts", type=int, default=300, help="tweets in each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--dtypes", nargs="+", default=["float32"], help="of mBERT; bfloat16 suits some CPUs")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="measure just these")
    args = parser.parse_args()
    logging.set_verbosity_error()

    rows = load_task_data("persona-twitter", "fill-mask")["test"]["text"][:]
    tweets = list({text_key(text): text for text in rows}.values())
    if not 0 < args.texts * args.rounds <= len(tweets) - WARM_UP:
        parser.error(f"--texts times --rounds must be from 1 to {len(tweets) - WARM_UP}")
    report: dict[str, object] = {"threads": torch.get_num_threads(), "backend": outer_attention_backend()}
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        export_onnx(SHIPPED_TAGGER, scratch / "hit")

        def ours() -> dict[str, Tag]:
            return {
                "hit_torch": WordTagger.from_pretrained(),
                "hit_onnx": OnnxTagger.from_pretrained(scratch / "hit"),
            }

        if "throughput" in args.only:
            report["throughput"] = throughput(ours(), tweets, args)
        if "latency" in args.only:
            report["latency"] = latency(ours(), tweets, args.texts, scratch)
        if "start" in args.only:
            report["start"] = cold_start(tweets[0], args.rounds, scratch)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
