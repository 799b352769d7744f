"""Transliteration and normalisation beside a table of attested spellings and indic-transliteration.

pip install 'paradox-hit[benchmarks]'
python benchmarks/transliteration_accuracy.py
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial

import torch
from indic_transliteration import sanscript
from nltk import edit_distance

from modeling_hit import Transliterator
from modeling_hit.character_transducer import ROMAN_HINDI, search
from modeling_hit.speller import plain_form
from modeling_hit.words import can_have_language, split_words
from paradox_hit.corpora import load_task_data
from paradox_hit.corpora.named import transliteration_sets as sets
from paradox_hit.tasks.transliterator import accuracy

Convert = Callable[[str], str]


def table(pairs: Iterable[tuple[str, str, int]]) -> Convert:
    """Each word's most attested form. A word that is not listed stays."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, other, attestations in pairs:
        counts[word][other] += attestations
    return lambda word: counts[form].most_common(1)[0][0] if (form := plain_form(word)) in counts else word


def peers() -> dict[str, tuple[Convert, Convert]]:
    """Each peer's conversion of a word to Devanagari and to Roman.

    The table has every training pair, even those that our model goes without for being Dakshina's test words.
    """
    tweets = [word for tweet in sets.ud_tweets("train") for word in tweet if word.language == "hi"]
    pairs = sets.dakshina_words("train") + sets.aksharantar_words() + sets.fire_words()
    pairs += [sets.WordPair(word.typed, word.norm) for word in tweets]
    listed = [(roman.lower(), plain_form(word), count) for roman, word, count in pairs]

    def rules_to_devanagari(word: str) -> str:
        """The scheme ends a word in a virama where Hindi writes none."""
        return sanscript.transliterate(word.lower(), sanscript.OPTITRANS, sanscript.DEVANAGARI).removesuffix(
            "्"
        )

    def rules_to_roman(word: str) -> str:
        """The scheme's capitals are long vowels and retroflexes, and its last short a is silent in Hindi."""
        roman = sanscript.transliterate(word, sanscript.DEVANAGARI, sanscript.OPTITRANS)
        return (
            (roman.removesuffix("a") if len(roman) > 2 else roman).replace("M", "n").replace(".", "").lower()
        )

    return {
        "table": (table(listed), table((word, roman, count) for roman, word, count in listed)),
        "indic-transliteration": (rules_to_devanagari, rules_to_roman),
    }


def each_word(convert: Convert) -> accuracy.WordsToWords:
    return lambda texts: [list(map(convert, words)) for words in texts]


def word_error_rate(system: accuracy.WordsToWords, pairs: list[tuple[str, str]]) -> float:
    """Without punctuation and numbers, and ignoring case, nukta and chandrabindu."""

    def compared(words: Iterable[str]) -> list[str]:
        return [accuracy.loosely(word.lower()) for word in words if word and can_have_language(word)]

    found = map(compared, system([split_words(source) for source, _ in pairs]))
    references = [compared(split_words(target)) for _, target in pairs]
    return sum(map(edit_distance, found, references)) / sum(map(len, references))


def scores(
    systems: dict[str, accuracy.WordsToWords], read: Callable[[list[str]], list[str]], split: str
) -> dict[str, float]:
    tweets, sentences = sets.ud_tweets(split), sets.dakshina_sentences(split)
    to_devanagari, to_roman = systems["to_devanagari"], systems["to_roman"]
    return {
        "dakshina_words": accuracy.word_accuracy(read, sets.dakshina_words(split)),
        "ud_to_devanagari": accuracy.to_devanagari_accuracy(to_devanagari, tweets),
        "ud_to_devanagari_any_variant": accuracy.to_devanagari_accuracy(
            to_devanagari, tweets, accuracy.as_one_word
        ),
        "ud_to_roman": accuracy.to_roman_accuracy(to_roman, tweets),
        **accuracy.merge_scores(systems["normalize"], tweets),
        "dakshina_sentences_wer_to_devanagari": word_error_rate(systems["all_to_devanagari"], sentences),
        "dakshina_sentences_wer_to_roman": word_error_rate(to_roman, [pair[::-1] for pair in sentences]),
    }


def our_scores(model: Transliterator, split: str) -> dict[str, float]:
    methods = {
        "to_devanagari": model.to_devanagari,
        "all_to_devanagari": partial(model.to_devanagari, english=True),
        "to_roman": model.to_roman,
        "normalize": model.normalize,
    }

    def network_alone(words: list[str]) -> list[str]:
        found = (
            search(lattice, beams=8) for lattice in model.speller.transducer.lattices(words, ROMAN_HINDI)
        )
        return [max(own, key=own.__getitem__, default="") for own in found]

    pairs, known = sets.dakshina_words(split), model.speller.word_model
    words = {known.standard(plain_form(pair.devanagari)) for pair in pairs}
    systems = {name: accuracy.word_for_word(method) for name, method in methods.items()}
    return {
        **scores(systems, partial(accuracy.best_readings, model), split),
        "dakshina_words_network_alone": accuracy.word_accuracy(network_alone, pairs),
        "dakshina_words_in_vocabulary": len(words & known.frequencies.keys()) / len(words),
    }


def peer_scores(to_devanagari: Convert, to_roman: Convert, split: str) -> dict[str, float]:
    """A peer converts every word, so it loses nothing to a tagger. It normalises by going there and back."""
    systems = {
        "to_devanagari": each_word(to_devanagari),
        "all_to_devanagari": each_word(to_devanagari),
        "to_roman": each_word(to_roman),
        "normalize": each_word(lambda word: to_roman(to_devanagari(word))),
    }
    return scores(systems, lambda words: list(map(to_devanagari, words)), split)


def speeds(path: str | None, split: str) -> dict[str, float]:
    """Words for each second of CPU time on one thread. Each call has a model that has read nothing yet."""
    torch.set_num_threads(1)
    tweets = load_task_data("persona-twitter", "fill-mask")[split]["text"][:]
    written = [conversion.text for conversion in Transliterator.from_pretrained(path).to_devanagari(tweets)]
    words, results = sum(len(split_words(text)) for text in tweets), {}
    for name in ("tagger", "to_devanagari", "to_roman", "normalize"):
        convert = getattr(Transliterator.from_pretrained(path), name)
        start = time.process_time()
        convert(written if name == "to_roman" else tweets)
        results[name] = words / (time.process_time() - start)
    return {
        "words": words,
        **results,
        **{f"{name}_ratio": own / results["tagger"] for name, own in results.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="a transliteration model's folder (default: the released one)")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    args = parser.parse_args()
    results = {
        "ours": our_scores(Transliterator.from_pretrained(args.model), args.split),
        **{name: peer_scores(*peer, args.split) for name, peer in peers().items()},
        "words_per_second": speeds(args.model, args.split),
    }
    rounded = {name: {key: round(value, 3) for key, value in own.items()} for name, own in results.items()}
    print(json.dumps(rounded, indent=2))


if __name__ == "__main__":
    main()
