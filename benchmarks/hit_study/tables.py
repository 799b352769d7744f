"""Lay the results out as Markdown. A run that is missing leaves its cell empty."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, stdev
from typing import Any

from hit_study import thesis
from hit_study.plan import (
    FROM_BASE,
    HINDI_TEXTS,
    LABELLED,
    SEEDS,
    STUDIED,
    TRANSFER,
    WRITTEN,
    linear_baseline,
)
from hit_study.results import Run
from hit_study.sets import metric_of

_METRICS = {"macro_f1": "macro F1", "span_f1": "span F1", "accuracy": "accuracy"}
_STUDY = {
    "hit": "**HIT**: pre-trained, with the linear part",
    "linear": "TF-IDF or CRF",
    "mbert": "mBERT",
    "bilstm": "BiLSTM on words",
    "pre-trained": "HIT's network alone, pre-trained",
    "network": "**The network from scratch**: element-wise, softmax",
    "no-characters": "Without characters",
    "no-outer": "Without outer-product attention",
    "elementwise-tanh": "Element-wise, tanh",
    "outer-softmax": "Outer, softmax",
    "outer-tanh": "Outer, tanh",
}
_AGAINST_NETWORK = set(_STUDY) - {"hit", "linear", "mbert", "network"}


class Tables:
    def __init__(self, results: dict[Run, dict[str, Any]], split: str) -> None:
        self.results, self.split = results, split

    def __str__(self) -> str:
        tables = {
            "Classification and tagging": self.labelled(),
            "Ablations and other models": self.study(),
            "Translation and responses": self.written(),
            "Zero-shot": self.zero_shot(),
            "Transfer": self.transfer(),
        }
        return "\n".join(f"## {title}\n\n{_markdown(rows)}\n" for title, rows in tables.items())

    def score(self, name: str, system: str, seed: int = 0, part: str = "", metric: str = "") -> float | None:
        result = self.results.get(Run(name, system, seed), {})
        return result.get(part or self.split, {}).get(metric or metric_of(name))

    def field(self, name: str, system: str, field: str) -> Any:
        return self.results.get(Run(name, system), {}).get(field)

    def labelled(self) -> Iterator[Sequence[str]]:
        yield (
            "Set",
            "Metric",
            "HIT",
            "Baseline",
            "HIT's lead",
            "Thesis, another split",
            "Linear share",
            "Minutes",
        )
        pairs = {}
        for name in LABELLED:
            systems = "hit", linear_baseline(name)
            ours, theirs = (self.score(name, system) for system in systems)
            if ours is None or theirs is None:
                continue
            pairs[name] = ours, theirs
            seconds = self.field(name, "hit", "seconds")
            yield (
                f"`{name}`{' †' * (name in FROM_BASE)}",
                _METRICS[metric_of(name)],
                *_contest(ours, theirs),
                _number(thesis.SCORES.get(name)),
                str(self.field(name, "hit", "linear_share")),
                f"{seconds / 60:.1f}" if seconds else "",
            )
            unseen = [self.score(name, system, part="unseen") for system in systems]
            if self.split == "test" and None not in unseen:
                yield "its unseen texts", "", *_contest(*unseen)
        for title, names in {"Hindi classification sets": HINDI_TEXTS, "sets": LABELLED}.items():
            if own := [pairs[name] for name in names if name in pairs]:
                yield f"**Mean of {len(own)} {title}**", "", *_contest(*map(fmean, zip(*own, strict=True)))

    def study(self) -> Iterator[Sequence[str]]:
        yield "System", *(f"`{name}`" for name in STUDIED), "Parameters", "Against the network from scratch"
        for system, title in _STUDY.items():
            seeds = [
                self._seeds(name, linear_baseline(name) if system == "linear" else system) for name in STUDIED
            ]
            most = max(self.field(name, system, "parameters") or 0 for name in STUDIED)
            verdict = self._verdict(system) if system in _AGAINST_NETWORK else ""
            yield title, *map(_mean_and_spread, seeds), _millions(most), verdict

    def _seeds(self, name: str, system: str) -> list[float]:
        return [score for seed in SEEDS if (score := self.score(name, system, seed)) is not None]

    def _verdict(self, system: str) -> str:
        """The mean lead over all sets, and whether it is over twice its standard error."""
        pairs = [(self._seeds(name, system), self._seeds(name, "network")) for name in STUDIED]
        if any(len(seeds) < 2 for pair in pairs for seeds in pair):
            return ""
        lead = fmean(fmean(ours) - fmean(theirs) for ours, theirs in pairs)
        error = sum(stdev(seeds) ** 2 / len(seeds) for pair in pairs for seeds in pair) ** 0.5 / len(pairs)
        word = "no clear difference" if abs(lead) <= 2 * error else "better" if lead > 0 else "worse"
        return f"{_signed(lead)}, {word}"

    def written(self) -> Iterator[Sequence[str]]:
        rivals = {"plain": "Plain Transformer", "copy": "Copy", "nearest": "Nearest"}
        yield (
            "BLEU",
            "HIT",
            *rivals.values(),
            "HIT's lead",
            "HIT with beams",
            "Thesis, another split",
            "HIT's ROUGE-L, METEOR",
            "Parameters",
        )
        for name in WRITTEN:
            ours, *theirs = (self.score(name, system) for system in ("hit", *rivals))
            yield (
                f"`{name}`",
                *map(_number, [ours, *theirs]),
                "" if None in (ours, *theirs) else _contest(ours, max(theirs))[-1],
                _number(self.score(name, "beams")),
                _number(thesis.SCORES.get(name)),
                ", ".join(_number(self.score(name, "hit", metric=one)) for one in ("rouge_l", "meteor")),
                ", ".join(_millions(self.field(name, one, "parameters")) for one in ("hit", "plain")),
            )
            ours, *theirs = (self.score(name, system, part="unseen") for system in ("hit", *rivals))
            if self.split == "test" and None not in (ours, *theirs):
                yield ("its unseen turns", *map(_number, [ours, *theirs]), _contest(ours, max(theirs))[-1])

    def zero_shot(self) -> Iterator[Sequence[str]]:
        yield (
            "Set",
            "Its labels",
            "Macro F1",
            "Accuracy",
            "Two-way accuracy",
            "Thesis: two-way F1, another split",
        )
        for name, scores in (self.field("sentiment-hindi", "zero-shot", self.split) or {}).items():
            figures = [
                *(scores[key] for key in ("macro_f1", "accuracy", "two_way_accuracy")),
                thesis.ZERO_SHOT[name],
            ]
            yield (
                f"`{name}`",
                "never seen" if name == "intent-hindi" else "trained on",
                *map(_number, figures),
            )

    def transfer(self) -> Iterator[Sequence[str]]:
        yield (
            "Target",
            "From scratch",
            *(f"From {task}: frozen, fine-tuned" for task in ("sentiment", "PoS", "NER")),
        )
        for names in TRANSFER.values():
            for target in names:
                scores = (
                    [self.score(target, f"{how}-from-{source}") for how in ("frozen", "tuned")]
                    for source in names
                )
                cells = (", ".join(map(_number, both)) if any(both) else "" for both in scores)
                yield f"`{target}`", _number(self.score(target, "network")), *cells


def _markdown(rows: Iterable[Sequence[str]]) -> str:
    """A short row ends in empty cells."""
    header, *short = rows
    body = [[*cells, *[""] * (len(header) - len(cells))] for cells in short]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *body))


def _contest(ours: float, theirs: float) -> tuple[str, str, str]:
    return _number(ours), _number(theirs), _signed(ours - theirs) + (", loses" if ours < theirs else "")


def _mean_and_spread(scores: list[float]) -> str:
    return (_number(fmean(scores)) if scores else "") + (f" ± {stdev(scores):.3f}" if len(scores) > 1 else "")


def _number(score: float | None) -> str:
    return "" if score is None else f"{score:.3f}"


def _signed(gap: float) -> str:
    return f"{gap:+.3f}".replace("-", "−")


def _millions(count: int | None) -> str:
    return f"{count / 1e6:.1f}M" if count else ""
