"""Notice when much of an input is neither Hindi nor English. The Hinglish models label it regardless."""

import logging
import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from modeling_hit.predictors import BaseClassifier
from modeling_hit.released import SHIPPED_LANGUAGE_CLASSIFIER, released_checkpoint, released_folder
from modeling_hit.unicode_forms import normalize_word
from modeling_hit.words import can_have_language, split_words
from paradox_hit.languages.common_words import COMMON_WORDS, HINTING_WORDS, TELLING_WORDS
from paradox_hit.languages.names import language_name
from paradox_hit.serving.loading import load_classifier

if TYPE_CHECKING:
    from paradox_hit.corpora import Row

logger = logging.getLogger(__name__)

_SAMPLE_SIZE, _MOST_CHARACTERS = 200, 300  # texts, and characters of each
_MUCH = 0.25  # of the sample's words
_FEWEST_WORDS = 4  # of a text in Roman script whose language can be told
_PLAINLY_OURS = 0.4  # a text with this share of `COMMON_WORDS` needs no model
_SURE = 0.9  # a score


class TextSample:
    """An even sample of any number of texts, in constant memory."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._seen, self._random = 0, random.Random(0)

    def add(self, texts: Iterable[str]) -> None:
        for text in filter(str.strip, texts):
            self._seen += 1
            if len(self.texts) < _SAMPLE_SIZE:
                self.texts.append(text[:_MOST_CHARACTERS])
            elif (place := int(self._random.random() * self._seen)) < _SAMPLE_SIZE:
                self.texts[place] = text[:_MOST_CHARACTERS]


def language_warning(texts: str | Iterable[str]) -> str | None:
    """A sentence for the user if a quarter of the words stand in texts of other languages, or else None."""
    sample = TextSample()
    sample.add([texts] if isinstance(texts, str) else texts)
    found: Counter[str] = Counter()
    doubtful, total = [], 0
    for text in sample.texts:
        words = [normalize_word(word).lower() for word in split_words(text) if can_have_language(word)]
        total += len(words)
        if language := _other_script(words) or _language_by_list(words):
            found[language] += len(words)
        elif _is_doubtful(words):
            doubtful.append((text, len(words)))
    # Most inputs end here, and never pay for loading the model.
    if not total or found.total() + sum(count for _, count in doubtful) < _MUCH * total:
        return None
    predictions = _classifier()([text for text, _ in doubtful]) if doubtful else []
    for (label, score), (_, count) in zip(predictions, doubtful, strict=True):
        if label not in ("hi", "en") and score >= _SURE:
            found[language_name(label)] += count
    if found.total() < _MUCH * total:
        return None
    return (
        f"About {round(found.total() / total, 1):.0%} of the input does not look like Hindi or English, but "
        f"mostly like {found.most_common(1)[0][0]}. The Hinglish models give such text wrong labels."
    )


def with_language_check(batches: Iterable[list["Row"]], checkpoint: str) -> Iterator[list["Row"]]:
    """The batches as they come. After the last, it warns if `checkpoint` is a released Hinglish model."""
    folder = Path(released_checkpoint(checkpoint)).resolve()
    is_hinglish = folder.name.startswith("hit-hinglish-") and (folder / "installed.py").is_file()
    sample = TextSample()
    for rows in batches:
        yield rows
        if is_hinglish:
            sample.add(row.text for row in rows)
    if warning := language_warning(sample.texts):
        logger.warning(warning)


@cache
def _classifier() -> BaseClassifier:
    return load_classifier(str(released_folder(SHIPPED_LANGUAGE_CLASSIFIER)))


def _script(word: str) -> str:
    letter = next(filter(str.isalpha, word), "a")
    return unicodedata.name(letter, "unknown").split()[0].title()


def _other_script(words: Sequence[str]) -> str | None:
    # By letters, since some scripts put no space between words.
    others = Counter(script for word in words for script in [_script(word)] * len(word))
    ours = others.pop("Latin", 0) + others.pop("Devanagari", 0)
    return f"{others.most_common(1)[0][0]} script" if others.total() > max(ours, _FEWEST_WORDS) else None


def _language_by_list(words: Sequence[str]) -> str | None:
    """Two words of one language tell, unless Hindi or English ones are more. A hint counts as half."""
    counts = {language: len(own.intersection(words)) for language, own in TELLING_WORDS.items()}
    language = max(counts, key=counts.__getitem__)
    evidence = counts[language] + len(HINTING_WORDS.intersection(words)) / 2
    return (
        language if counts[language] and evidence >= max(len(COMMON_WORDS.intersection(words)), 2) else None
    )


def _is_doubtful(words: Sequence[str]) -> bool:
    roman = [word for word in words if _script(word) == "Latin"]
    common = sum(word in COMMON_WORDS for word in roman)
    return len(roman) >= max(_FEWEST_WORDS, len(words) / 2) and common < _PLAINLY_OURS * len(roman)
