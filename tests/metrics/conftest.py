from pathlib import Path

import evaluate
import pytest

import evaluate_metrics

# All sample texts in this folder are model-written.
ENGLISH = {"i", "don't", "want", "your", "park", "rice", "curry", "good", "too", "match"}


@pytest.fixture
def load():
    folder = Path(evaluate_metrics.__file__).parent
    return lambda name, **options: evaluate.load(str(folder / name), **options)


@pytest.fixture
def lexicon():
    """A tagger function that lists the texts it was asked about."""

    def lexicon(text):
        lexicon.calls.append(text)
        return ["en" if word.lower() in ENGLISH else "hi" for word in text.split()]

    lexicon.calls = []
    return lexicon
