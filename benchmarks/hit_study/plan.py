"""Every run of the tables, and what each system is."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations, product
from pathlib import Path

from baselines.interface import Experiment, Trained
from baselines.linear import crf, tfidf_svm
from baselines.mbert import mbert
from baselines.trivial_replies import copy_source, nearest_turn

from hit_study.networks import hit, with_beams
from hit_study.results import Run
from paradox_hit.corpora import NAMED_SETS

SEEDS = (0, 1, 2)
LABELLED = [name for name, named in NAMED_SETS.items() if named.task.endswith("-classification")]
WRITTEN = [name for name, named in NAMED_SETS.items() if named.task == "seq2seq"]
TRANSFER = {
    language: [f"{task}-{language}" for task in ("sentiment", "pos", "ner")]
    for language in ("hindi", "spanish")
}
STUDIED = TRANSFER["hindi"]
FROM_BASE = [name for name in LABELLED if "hi" in NAMED_SETS[name].languages]  # as `train` has it
HINDI_TEXTS = [name for name in FROM_BASE if NAMED_SETS[name].task == "text-classification"]

_BASE = "--model_name_or_path hit-hinglish-base"
_NETWORK = "--tfidf_features 0"
_WORDS_ONLY = "--config_overrides use_characters=false word_neighbours=0"
_PLAIN = f"{_WORDS_ONLY} use_outer_attention=false encoder_ffn_dim=672 decoder_ffn_dim=672"
# The flags of each network that is compared without a linear part.
VARIANTS = {
    "pre-trained": _BASE,
    "network": "",
    "no-outer": "--config_overrides use_outer_attention=false",
    "no-characters": "--config_overrides use_characters=false",
    "elementwise-tanh": "--config_overrides outer_activation=tanh",
    "outer-softmax": "--config_overrides outer_form=outer",
    "outer-tanh": "--config_overrides outer_form=outer outer_activation=tanh",
    "bilstm": _WORDS_ONLY,
}
_BASELINES = {"svm": tfidf_svm, "crf": crf, "mbert": mbert, "copy": copy_source, "nearest": nearest_turn}
# The most words that a run reads.
_FULL_RUN, _RESPONSE_RUN = 900_000, 400_000
_TUNING_UPDATES = 300  # of a text classifier that starts from the base
_STUDY_RUN = {"hindi": 130_000, "spanish": 200_000}


def linear_baseline(name: str) -> str:
    return "svm" if NAMED_SETS[name].task == "text-classification" else "crf"


def all_runs() -> Iterator[Run]:
    """The main table's come first."""
    yield from (Run(name, system) for name in LABELLED for system in (linear_baseline(name), "hit"))
    yield Run("sentiment-hindi", "zero-shot")
    yield from (Run(*one) for one in product(WRITTEN, ("copy", "nearest", "hit", "plain")))
    yield from (Run(name, "beams") for name in WRITTEN if not name.startswith("response"))
    for names in TRANSFER.values():
        yield from (Run(*one) for one in product(names, ("source", "network")))
        for (source, target), how in product(permutations(names, 2), ("frozen", "tuned")):
            yield Run(target, f"{how}-from-{source}")
    yield from (
        Run(name, system, seed) for seed in SEEDS for system in ("hit", *VARIANTS) for name in STUDIED
    )
    yield from (Run(name, "mbert") for name in STUDIED)


def source_of(run: Run) -> Run | None:
    """The run whose model this one starts from."""
    if run.system == "beams":
        return Run(run.data, "hit")
    _, _, source = run.system.partition("-from-")
    return Run(source, "source") if source else None


def folder_of(run: Run, root: Path) -> Path:
    return root / run.data / f"{run.system}-{run.seed}"


def system_of(run: Run, root: Path) -> Callable[[Experiment], Trained]:
    if run.system in _BASELINES:
        return _BASELINES[run.system]
    if run.system == "beams":
        return partial(with_beams, checkpoint=folder_of(Run(run.data, "hit"), root))
    if run.data in WRITTEN:
        own = "--copy_unknown_words" if run.system == "hit" else _PLAIN
        most_words = _RESPONSE_RUN if run.data.startswith("response") else _FULL_RUN
        return partial(hit, flags=f"--vocab_size 8000 {own}".split(), most_words=most_words)
    if run.system == "hit" and run.data in HINDI_TEXTS:
        return partial(hit, flags=_BASE.split(), most_words=_FULL_RUN, most_updates=_TUNING_UPDATES)
    if run.system == "hit":
        return partial(hit, flags=_BASE.split() if run.data in FROM_BASE else [], most_words=_FULL_RUN)
    language = run.data.partition("-")[2]
    if source := source_of(run):
        flags = ["--model_name_or_path", str(folder_of(source, root))]
        flags += ["--freeze_encoder"] if run.system.startswith("frozen") else []
    elif run.system == "source":  # the three sets of a language share texts
        flags = ["--exclude", *(name for name in TRANSFER[language] if name != run.data)]
    else:
        flags = VARIANTS[run.system].split()
    return partial(
        hit,
        flags=[*_NETWORK.split(), *flags],
        most_words=_STUDY_RUN[language],
        with_lstm=run.system == "bilstm",
    )
