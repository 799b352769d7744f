"""Train the transliteration model, from the public files to a checkpoint and its card."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from accelerate import PartialState
from tqdm.auto import tqdm
from transformers import set_seed

from modeling_hit import HitForTransliteration, HitTransliterationConfig, WordTagger
from modeling_hit.words import split_words
from paradox_hit.corpora import NAMED_SETS, HeldOut, load_task_data
from paradox_hit.corpora.named import transliteration_sets as sets
from paradox_hit.errors import InputError
from paradox_hit.languages.shorthand import ENGLISH_SHORTHAND
from paradox_hit.languages.word_lists import word_frequencies
from paradox_hit.tasks.hit.training import held_out_texts
from paradox_hit.tasks.transliterator.accuracy import evaluate_transliterator
from paradox_hit.tasks.transliterator.characters import character_task, load_word_pairs
from paradox_hit.tasks.transliterator.words import WordData, fit_word_model
from paradox_hit.training import TrainingArguments, train
from paradox_hit.training.cards import credit, metadata, score_table
from paradox_hit.training.checkpoints import refuse_to_overwrite

TRAINING_DEFAULTS = {
    "output_dir": "outputs/hit-hinglish-translit",
    "max_steps": 2600,
    "per_device_train_batch_size": 512,
    "learning_rate": 6e-3,
    "eval_steps": 2600,
    "mixed_precision": "bf16",
}
# These have many authors. Sets that a few translators wrote would teach those people's spellings.
CHAT_SETS = ("persona-twitter", "sentiment-hindi", "lid-hinglish", "ner-hindi", "phinc")
REVIEW_SET = "sentiment-hindi-reviews"
# All-CS has each sentence twice, the service chat repeats a few requests, and MACD is often misspelt.
_WEIGHTS = {"all-cs": 0.6, "service-chat": 0.5, "macd": 0.7, "ud": 2.0}


def train_transliterator(training: TrainingArguments) -> dict[str, float]:
    """Returns the validation scores. A finished character model in `output_dir`/characters is used again."""
    refuse_to_overwrite(training)
    if PartialState().num_processes > 1:
        raise InputError("The transliteration model's recipe runs in one process. Start it with python.")
    english, pairs = word_frequencies("en"), load_word_pairs()
    folder = Path(training.output_dir)
    characters = folder / "characters"
    if training.overwrite_output_dir or not (characters / "config.json").is_file():
        set_seed(training.seed)
        task = character_task(pairs, english, HitTransliterationConfig())
        train(task, replace(training, output_dir=str(characters)))
    model = HitForTransliteration.from_pretrained(characters)

    data = WordData(*load_texts(), pairs.dakshina + pairs.fire, pairs.tweets, word_frequencies("hi"), english)
    model.set_word_model(fit_word_model(model.transducer, data))
    model.config.english_shorthand = ENGLISH_SHORTHAND
    model.half().float()  # what is scored is what is saved
    scores = evaluate_transliterator(model.transliterator(), "validation")
    _save(model, folder, write_card(model, scores), characters / "training.json")
    return scores


def _save(model: HitForTransliteration, folder: Path, card: str, record: Path) -> None:
    """In 16 bits, which `from_pretrained` widens again. The config comes last: it marks a finished model."""
    weights = {
        name: own.half() if own.is_floating_point() else own for name, own in model.state_dict().items()
    }
    with TemporaryDirectory(dir=folder) as scratch:
        model.save_pretrained(scratch, state_dict=weights)
        Path(scratch, "README.md").write_text(card, encoding="utf-8")
        shutil.copy(record, scratch)
        shutil.copymode(Path(scratch, "config.json"), Path(scratch, "model.safetensors"))
        (folder / "config.json").unlink(missing_ok=True)
        shutil.rmtree(folder / "tagger", ignore_errors=True)
        for file in sorted(Path(scratch).iterdir(), key=lambda file: file.name == "config.json"):
            file.replace(folder / file.name)


def load_texts() -> tuple[list[tuple[list[str], float]], list[list[tuple[str, str]]]]:
    """Devanagari texts, each with a weight, and Roman texts with each word's language."""
    scored = [name for name, named in NAMED_SETS.items() if "hi" in named.languages]
    sentences = chain(*sets.dakshina_sentences("validation"), *sets.dakshina_sentences("test"))
    held_out = HeldOut(
        chain(
            map(split_words, sentences),
            *map(held_out_texts, tqdm(scored, desc="Held-out texts", disable=None)),
        )
    )

    def usable(texts: Iterable[str]) -> list[list[str]]:
        distinct = dict.fromkeys(tuple(split_words(text)) for text in texts)
        return [list(words) for words in distinct if words and words not in held_out]

    written = {
        **sets.devanagari_texts(),
        "reviews": _training_texts(REVIEW_SET),
        "ud": [" ".join(word.norm for word in tweet) for tweet in sets.ud_tweets("train")],
    }
    devanagari = [
        (words, _WEIGHTS.get(name, 1.0)) for name, texts in written.items() for words in usable(texts)
    ]
    roman = usable(chain(*map(_training_texts, CHAT_SETS)))
    labels = WordTagger.from_pretrained().label_words(roman)
    return devanagari, [list(zip(*text, strict=True)) for text in zip(roman, labels, strict=True)]


def _training_texts(name: str) -> list[str]:
    if NAMED_SETS[name].task == "seq2seq":
        return load_task_data(name, "seq2seq")["train"]["target"][:]
    return load_task_data(name, "fill-mask")["train"]["text"][:]


_CARD = """---
{metadata}
---

# hit-hinglish-translit

Puts Hindi-English text into Devanagari, into Roman script, or into one Roman spelling. Only the words that
`hit-hinglish-lid` tags as Hindi are read as Hindi. A convolutional character model of {parameters:,}
parameters spells the words that it has not met, and a hidden Markov model over {words:,} Devanagari words
chooses among readings in the sentence.

```python
from transformers import pipeline

convert = pipeline("transliteration", "<this folder>", trust_remote_code=True)
convert("kal office nhi aa rha")  # to Devanagari
convert("मुझे ज़्यादा काम नहीं करना", to="roman")
convert("nhi yaar plz", to="normalized")
```

## Scores

{scores}

The first is on Dakshina's Hindi words, and the others on the Hindi words of the UD tweets. The paradox-hit
manual, `docs/transliteration.md`, defines them and has the test scores, the peers and the speed.

## Training

```
python examples/train_transliterator.py
```

The character model learns from word pairs. None of them holds a word of Dakshina's validation or test split.
The word model learns which words follow which from Devanagari text, and how words are typed from Roman text,
which is model-labelled: the model reads it, and learns from its own readings. No validation or test sentence
is trained on. About half of Dakshina's held-out words occur in that running text or in wordfreq, and so in
the vocabulary. `training.json` is the record of the character model.

## Data

The weights derive from all of these. Some state no licence, so check the terms before commercial use.

{data}
- The English and Hindi word lists of wordfreq, by Robyn Speer. Terms: CC BY-SA 4.0.
- Three short model-written lists: Hindi chat spellings, English chat spellings, and English function words.

## Limits

- A Hindi word that the tagger takes for English or for a name stays as typed.
- The word model sees one word to each side, so it misses distant agreement, as between है and हैं.
- Roman spellings follow Indian tweets. Roman Urdu is read less well, and no other language is read.
- The vocabulary comes from tweets and comments, and holds offensive words.
"""


def write_card(model: HitForTransliteration, scores: Mapping[str, float]) -> str:
    named = (*CHAT_SETS, REVIEW_SET, "pos-hindi-ud")
    on_tweets = {name: score for name, score in scores.items() if "dakshina" not in name}
    tags = ["code-mixing", "transliteration", "text-normalization"]
    return _CARD.format(
        metadata=metadata("hit-hinglish-translit", "transliteration", "pos-hindi-ud", on_tweets, tags=tags),
        parameters=model.num_parameters(),
        words=len(model.transliterator().speller.word_model.frequencies),
        scores=score_table(scores),
        data="\n".join(f"- {line}" for line in (*sets.CREDITS, *map(credit, named))),
    )
