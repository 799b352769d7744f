"""The scores of HIT's tasks: for labels, for tags and for generated texts. Each runs from 0 to 1."""

from collections.abc import Iterable, Sequence
from itertools import chain
from statistics import fmean

from nltk.translate.meteor_score import single_meteor_score
from sacrebleu.metrics import BLEU
from seqeval.metrics.sequence_labeling import get_entities
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from evaluate_metrics.formulas import rouge_l
from modeling_hit.predictors import SPAN_TAG
from modeling_hit.words import normalize_word
from paradox_hit.errors import InputError

Rows = Sequence[Sequence[str]]
_AS_IOBES = {"L": "E", "U": "S", "M": "I"}  # BILOU and BMES name the same positions with other letters


def label_scores(gold: Sequence[str], predicted: Sequence[str]) -> dict[str, float]:
    """Accuracy, and precision, recall and F1 averaged over the labels that `gold` has.

    scikit-learn's default also averages over labels that were only predicted. Two systems' macro scores
    on one set would then be means over different labels.
    """
    scores = {"accuracy": float(accuracy_score(gold, predicted))}
    for average in ("macro", "weighted"):
        values = precision_recall_fscore_support(
            gold, predicted, labels=sorted(set(gold)), average=average, zero_division=0
        )
        for name, value in zip(("precision", "recall", "f1"), values[:3], strict=True):
            scores[f"{average}_{name}"] = float(value)
    return scores


def has_span_tags(tags: Iterable[str]) -> bool:
    return any(map(SPAN_TAG.match, tags))


def tag_scores(gold: Rows, predicted: Rows) -> dict[str, float]:
    """Scores over words and, where tags such as B-PERSON mark spans, over whole spans."""
    tags = list(chain.from_iterable(gold))
    scores = label_scores(tags, list(chain.from_iterable(predicted)))
    if has_span_tags(tags):
        wanted, found = _spans(gold), _spans(predicted)
        right = len(wanted & found)
        scores["span_precision"] = right / max(len(found), 1)
        scores["span_recall"] = right / len(wanted)
        scores["span_f1"] = 2 * right / (len(wanted) + len(found))
    return scores


def text_scores(references: Rows, predictions: Rows) -> dict[str, float]:
    """Corpus BLEU, and the means of ROUGE-L and METEOR, over lowercased words."""
    if len(references) != len(predictions):
        raise InputError(f"There are {len(predictions)} predictions for {len(references)} references.")
    wanted, written = (
        [tuple(normalize_word(word).lower() for word in words) for words in side]
        for side in (references, predictions)
    )
    pairs = list(zip(wanted, written, strict=True))
    bleu = BLEU(tokenize="none", force=True).corpus_score(
        list(map(" ".join, written)), [list(map(" ".join, wanted))]
    )
    return {
        "bleu": min(bleu.score / 100, 1.0),
        "rouge_l": fmean(rouge_l(words, [reference]) for reference, words in pairs),
        "meteor": fmean(single_meteor_score(*pair, wordnet=_NoSynonyms) for pair in pairs),
    }


def _spans(rows: Rows) -> set[tuple[str, int, int]]:
    """Each span's type, start and end, from tags in BIO, IOBES or BILOU."""

    def as_iobes(tag: str) -> str:
        return _AS_IOBES.get(tag[0], tag[0]) + tag[1:] if SPAN_TAG.match(tag) else "O"

    return set(get_entities([list(map(as_iobes, tags)) for tags in rows]))


class _NoSynonyms:
    """In place of WordNet, which is English only and a separate download."""

    @staticmethod
    def synsets(_: str) -> list[str]:
        return []
