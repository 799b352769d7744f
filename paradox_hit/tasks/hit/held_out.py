"""Sets share texts, so what one trains on may be what another tests on."""

from collections.abc import Iterable, Iterator, Sequence

from datasets import DatasetDict

from modeling_hit.words import can_have_language, normalize_word, split_words
from paradox_hit.corpora import NAMED_SETS, load_task_data
from paradox_hit.tasks.hit.arguments import TASKS

_SHARED_RUN = 6  # so many words in a row betray a copy that was cleaned or split in another way


class HeldOut:
    """Recognises the texts that must not be trained on, however their words were split or cased."""

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self._marks = {mark for words in texts for mark in _marks(words)}

    def __contains__(self, words: Sequence[str]) -> bool:
        return not self._marks.isdisjoint(_marks(words))


def held_out_texts(source: str) -> Iterator[list[str]]:
    """The words of each validation and test text of a named set or a file."""
    named = NAMED_SETS.get(source)
    return held_out_words(
        load_task_data(source, named.task if named and named.task in TASKS else "fill-mask")
    )


def held_out_words(data: DatasetDict) -> Iterator[list[str]]:
    for split in data.keys() - {"train"}:
        for column in {"text", "source", "target", "tokens"} & {*data[split].column_names}:
            texts = {text if isinstance(text, str) else " ".join(text) for text in data[split][column][:]}
            yield from map(split_words, texts)


def _marks(words: Sequence[str]) -> Iterator[str]:
    plain = [normalize_word(word).lower() for word in words if word.isalpha() or can_have_language(word)]
    yield "".join(filter(str.isalpha, "".join(plain)))
    for start in range(len(plain) - _SHARED_RUN + 1):
        yield " ".join(plain[start : start + _SHARED_RUN])
