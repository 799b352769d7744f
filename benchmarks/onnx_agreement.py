"""The released models under ONNX Runtime against torch, on their test splits.

python benchmarks/onnx_agreement.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sklearn.metrics import accuracy_score, f1_score

from modeling_hit import WordTagger
from modeling_hit.onnx_models import GRAPH_FILE, OnnxClassifier, OnnxTagger
from paradox_hit.corpora import load_task_data
from paradox_hit.serving.onnx_export import export_onnx, load_predictor

DATA = {
    "hit-hinglish-lid": "lid-hinglish",
    "hit-hinglish-pos": "pos-hindi",
    "hit-hinglish-sentiment": "sentiment-hindi",
}


def labels_of(model: Any, rows: Any) -> list[str]:
    if "tokens" in rows.column_names:
        return [label for own in model.label_words(rows["tokens"][:]) for label in own]
    return [found.label for found in model(rows["text"][:])]


def report(name: str, scratch: Path) -> None:
    model = load_predictor(name)
    is_tagger = isinstance(model, WordTagger)
    rows = load_task_data(DATA[name], "token-classification" if is_tagger else "text-classification")["test"]
    truth = [tag for tags in rows["tags"][:] for tag in tags] if is_tagger else rows["label"][:]
    found = {"torch": (labels_of(model, rows), "")}
    for runtime in ("ONNX", "ONNX, int8"):
        export_onnx(name, folder := scratch / name / runtime, int8="int8" in runtime)
        exported = (OnnxTagger if is_tagger else OnnxClassifier).from_pretrained(folder)
        found[runtime] = labels_of(exported, rows), f"{(folder / GRAPH_FILE).stat().st_size / 1e6:.1f}"
    for runtime, (labels, megabytes) in found.items():
        changed = sum(ours != theirs for ours, theirs in zip(labels, found["torch"][0], strict=True))
        scores = f"{accuracy_score(truth, labels):.4f} | {f1_score(truth, labels, average='macro'):.4f}"
        print(f"| `{name}` | {runtime} | {megabytes} | {changed} of {len(truth):,} | {scores} |", flush=True)


if __name__ == "__main__":
    print(
        "| Model | Runtime | Graph, MB | Labels unlike torch's | Accuracy | Macro F1 |\n" + "|---" * 6 + "|"
    )
    with TemporaryDirectory() as scratch:
        for name in DATA:
            report(name, Path(scratch))
