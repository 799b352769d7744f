import pytest
from datasets import Dataset

# All sample texts in this folder are model-written.
ENGLISH = {"the", "game", "was", "good", "today", "friend"}


@pytest.fixture(scope="session")
def spanglish():
    return lambda text: ["en" if word.lower() in ENGLISH else "es" for word in text.split()]


@pytest.fixture(scope="session")
def corpus():
    return lambda rows: Dataset.from_dict(
        {"author": [by for by, _ in rows], "text": [text for _, text in rows]}
    )
