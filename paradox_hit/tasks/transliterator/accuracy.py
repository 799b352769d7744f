"""Score transliteration and normalisation. A system is a function, so that the benchmark's peers fit too."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import accumulate
from math import comb

from modeling_hit.character_transducer import ANUSVARA, CHANDRABINDU, NUKTA, ROMAN_HINDI
from modeling_hit.speller import plain_form
from modeling_hit.transliteration import Conversion, Transliterator
from modeling_hit.word_model import variant_key
from paradox_hit.corpora.named import transliteration_sets as sets
from paradox_hit.corpora.named.transliteration_sets import AnnotatedWord, WordPair

Tweets = Sequence[Sequence[AnnotatedWord]]
WordsToWords = Callable[[list[list[str]]], list[list[str]]]


def loosely(word: str) -> str:
    """Without nukta, and with anusvara for chandrabindu: writers of Hindi agree on neither."""
    return unicodedata.normalize("NFD", word).replace(NUKTA, "").replace(CHANDRABINDU, ANUSVARA)


def as_one_word(word: str) -> str:
    """Also without the difference between accepted spellings, such as गये and गए."""
    return variant_key(plain_form(word))


def word_for_word(convert: Callable[[list[str]], list[Conversion]]) -> WordsToWords:
    """Run a `Transliterator` method on the words joined by spaces, and follow each word by its offsets."""

    def run(texts: list[list[str]]) -> list[list[str]]:
        results = []
        for words, conversion in zip(texts, convert([" ".join(words) for words in texts]), strict=True):
            starts = {word.source_start: word.start for word in conversion.words}
            ends = {word.source_end: word.end for word in conversion.words}
            places = zip(accumulate((len(word) + 1 for word in words), initial=0), words, strict=False)
            results.append(
                [
                    conversion.text[starts.get(start, 0) : ends.get(start + len(word), 0)]
                    for start, word in places
                ]
            )
        return results

    return run


def word_accuracy(read: Callable[[list[str]], list[str]], pairs: Sequence[WordPair]) -> float:
    """The share of distinct Roman words whose reading is exactly one of their references."""
    references = defaultdict(set)
    for pair in pairs:
        references[pair.roman].add(unicodedata.normalize("NFD", pair.devanagari))
    found = (unicodedata.normalize("NFD", word) for word in read(list(references)))
    return _share(word in own for word, own in zip(found, references.values(), strict=True))


def to_devanagari_accuracy(
    system: WordsToWords, tweets: Tweets, key: Callable[[str], str] = loosely
) -> float:
    found = _hindi_results(system([[word.typed for word in tweet] for tweet in tweets]), tweets)
    return _share(key(result) == key(word.norm) for word, result in found)


def to_roman_accuracy(system: WordsToWords, tweets: Tweets) -> float:
    found = _hindi_results(system([[word.norm for word in tweet] for tweet in tweets]), tweets)
    return _share(result.lower() == word.typed.lower() for word, result in found)


def merge_scores(system: WordsToWords, tweets: Tweets) -> dict[str, float]:
    """Over pairs of Hindi words typed differently: whether they mean one word, and get one spelling.

    `occurrences` counts every pair in the text. `spellings` counts each way to type a word once, with the
    result that it gets most often.
    """
    found = _hindi_results(system([[word.typed for word in tweet] for tweet in tweets]), tweets)
    occurrences = [(word.typed.lower(), as_one_word(word.norm), result.lower()) for word, result in found]
    spellings = {entry[:2]: entry for entry, _ in reversed(Counter(occurrences).most_common())}
    scores = {}
    for name, entries in [("occurrences", occurrences), ("spellings", list(spellings.values()))]:
        variants = _pairs_typed_differently((typed, meant) for typed, meant, _ in entries)
        merges = _pairs_typed_differently((typed, result) for typed, _, result in entries)
        right = _pairs_typed_differently((typed, (meant, result)) for typed, meant, result in entries)
        scores[f"variants_merged_{name}"] = right / max(variants, 1)
        scores[f"merges_right_{name}"] = right / max(merges, 1)
    return scores


def best_readings(transliterator: Transliterator, words: list[str]) -> list[str]:
    """Each word read as Hindi, with no sentence and no tagger."""
    options = transliterator.speller.options(words, ROMAN_HINDI)
    return [next(iter(options[word])) for word in words]


def evaluate_transliterator(transliterator: Transliterator, split: str) -> dict[str, float]:
    tweets = sets.ud_tweets(split)
    return {
        "dakshina_word_accuracy": word_accuracy(
            partial(best_readings, transliterator), sets.dakshina_words(split)
        ),
        "to_devanagari_accuracy": to_devanagari_accuracy(word_for_word(transliterator.to_devanagari), tweets),
        "to_roman_accuracy": to_roman_accuracy(word_for_word(transliterator.to_roman), tweets),
        **merge_scores(word_for_word(transliterator.normalize), tweets),
    }


def _hindi_results(results: list[list[str]], tweets: Tweets) -> list[tuple[AnnotatedWord, str]]:
    return [
        (word, result)
        for tweet, own in zip(tweets, results, strict=True)
        for word, result in zip(tweet, own, strict=True)
        if word.language == "hi"
    ]


def _pairs_typed_differently(entries: Iterable[tuple[str, Hashable]]) -> int:
    """How many pairs of (typed, key) entries agree in their key alone."""
    entries = list(entries)
    same_key, same_both = Counter(key for _, key in entries), Counter(entries)
    return sum(comb(count, 2) for count in same_key.values()) - sum(
        comb(count, 2) for count in same_both.values()
    )


def _share(cases: Iterable[bool]) -> float:
    cases = list(cases)
    return sum(cases) / len(cases)
