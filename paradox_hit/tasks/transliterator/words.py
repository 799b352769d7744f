"""Fit the word model: Devanagari text shows which words follow which, and chat how words are typed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from tqdm.auto import tqdm

from modeling_hit.character_transducer import ANUSVARA, ENGLISH, NUKTA, ROMAN_HINDI, CharacterTransducer
from modeling_hit.speller import (
    LONGEST_WORD,
    ROMAN_WORD,
    WELL_FORMED_WORD,
    Speller,
    letter_names,
    plain_form,
    unstretched,
)
from modeling_hit.transliteration import context_word
from modeling_hit.word_model import (
    ANY_ENDING,
    BOUNDARY,
    LATIN,
    NUMBER,
    Table,
    Weights,
    WordModel,
    normalized,
    variant_key,
)
from paradox_hit.corpora.named.transliteration_sets import WordPair
from paradox_hit.languages.loans import HINDI_SOUND, LOAN_SPELLINGS, LOOKALIKES
from paradox_hit.languages.shorthand import ENGLISH_READINGS, ENGLISH_SHORTHAND, HINDI_SHORTHAND

Counts = defaultdict[str, float]
PairCounts = defaultdict[tuple[str, str], float]

_ROUNDS = 3  # of expectation maximisation
_CHAT_WEIGHT = 0.3  # of a word that the model read in chat, beside one that a person wrote in Devanagari
_PRIOR_COUNT = 2.0  # how many occurrences of a spelling its letters and the word lists weigh
_LISTED_COUNT = 0.3  # the occurrences that one attestation in a word list stands for
_LISTED_WORD = 0.05  # the same for a word of such a list, in Devanagari text
_ATTESTED, _SUGGESTED = 0.08, 0.3  # what a list adds to the probability that the letters give
_TRUST_IN_CHAT = 0.5  # the weight of what a round learned, beside the prior
_DISCOUNT, _RAREST_BIGRAM = 0.8, 1.4
_CLASS_WORDS, _CLASS_ENDINGS = 200, 150
_ENGLISH_WORDS = 15_000  # the commonest; a rarer one must occur in the chat
_RAREST_READING = 0.02
_BORROWED_COUNT = 30.0  # outweighs the stray spellings that chat gives a listed loan
_LONG_VOWELS = {"ि": "ी", "ु": "ू"}
# After each vowel sign, how much commoner a word with a last dot must be for the bare one to count as a slip.
_DOT_DROPPED = {"ा": 4, "ी": 4, "े": 4, "ै": 4, "ो": 2, "ु": 1, "ू": 1}


@dataclass
class WordData:
    devanagari: list[tuple[list[str], float]]  # each text's words, and its weight
    chat: list[list[tuple[str, str]]]  # each word with its language
    listed: list[WordPair]
    typed: list[WordPair]  # counted in real tweets
    hindi_frequencies: Mapping[str, float]
    english_frequencies: Mapping[str, float]


def fit_word_model(transducer: CharacterTransducer, data: WordData) -> WordModel:
    model = WordModel(frequencies=_vocabulary(data))
    written = _written_bigrams(model, data.devanagari)
    speller = Speller(transducer, model, ENGLISH_SHORTHAND)
    chat, counts = _chat_words(data.chat)
    attested = _attested(model, data)
    priors = _priors(speller, [*counts["hi"], *dict(HINDI_SHORTHAND)], attested)

    # No one has labelled the chat. Each round reads it, and learns from its own readings.
    readings = priors
    _fit_context(model, written)
    for _ in tqdm(range(_ROUNDS), desc="Reading the chat", disable=None):
        meant, bigrams = _read_chat(model, chat, readings)
        readings = {roman: _mixed(meant.get(roman, {}), prior) for roman, prior in priors.items()}
        for pair, count in written.items():
            bigrams[pair] += count
        _fit_context(model, bigrams)

    for roman, own in readings.items():
        count = max(counts["hi"][roman], _LISTED_COUNT)
        # "thanx" is English whatever the tagger says, but short ones such as "der" and "hu" are Hindi too.
        if (
            roman not in ENGLISH_SHORTHAND
            or len(roman) < 3
            or (len(roman) == 3 and count > counts["en"][roman])
        ):
            model.hindi[roman] = {word: count * share for word, share in own.items()}
    _fit_english(speller, data, counts, attested)
    _add_listed(model, attested)
    return WordModel.from_tensors(model.to_tensors())  # without what the unfinished model has cached


def _vocabulary(data: WordData) -> Weights:
    """The share of each word, with its accepted spellings merged into the commonest."""
    written: Counts = defaultdict(float)
    for words, weight in data.devanagari:
        for form in filter(_is_devanagari, map(plain_form, words)):
            written[form] += weight
    total = sum(written.values())
    shares: Counts = defaultdict(float, {word: count / total / 2 for word, count in written.items()})
    common = {plain_form(word): share for word, share in data.hindi_frequencies.items()}
    for word in filter(_is_devanagari, common):
        shares[word] += common[word] / 2
    for word in {pair.devanagari for pair in data.listed + data.typed if _is_devanagari(pair.devanagari)}:
        shares[word] += _LISTED_WORD / total
    for word in sorted(
        {plain_form(word) for _, word in HINDI_SHORTHAND} | set(map(plain_form, ENGLISH_READINGS.values()))
    ):
        shares[word] += 1 / total

    variants: defaultdict[str, Weights] = defaultdict(dict)
    for word in sorted(shares):
        variants[variant_key(word)][word] = shares[word]
    merged = {key: sum(own.values()) for key, own in variants.items()}
    for key in list(merged):
        # नही, मे and हु are नहीं, में and हूं in haste, but कहा is not कहां, nor कि की.
        dotted, long = key + ANUSVARA, key[:-1] + _LONG_VOWELS.get(key[-1], key[-1])
        if merged.get(dotted, 0.0) > _DOT_DROPPED.get(key[-1], math.inf) * merged[key]:
            merged[dotted] += merged.pop(key)
        elif long != key and merged.get(long, 0.0) + merged.get(long + ANUSVARA, 0.0) > 6 * merged[key]:
            del merged[key]

    return {_usual_spelling(variants[key]): share for key, share in merged.items()}


def _usual_spelling(shares: Weights) -> str:
    """The commonest, and with a nukta on ज, ड or ढ if one in four has it: few add one by mistake."""
    letters = max(shares, key=shares.__getitem__).replace(NUKTA, "")
    return max(
        (word for word in shares if word.replace(NUKTA, "") == letters),
        key=lambda word: shares[word] * (3 if any(letter + NUKTA in word for letter in "जडढ") else 1),
    )


def _is_devanagari(form: str) -> bool:
    return len(form) <= LONGEST_WORD and WELL_FORMED_WORD.fullmatch(form) is not None


def _written_bigrams(model: WordModel, texts: Iterable[tuple[list[str], float]]) -> PairCounts:
    bigrams: PairCounts = defaultdict(float)
    states: dict[str, str] = {}
    for words, weight in texts:
        for word in set(words) - states.keys():
            states[word] = (
                model.standard(form) if _is_devanagari(form := plain_form(word)) else context_word(word)
            )
        for pair in pairwise([BOUNDARY, *map(states.__getitem__, words), BOUNDARY]):
            bigrams[pair] += weight
    return bigrams


def _chat_words(
    texts: Sequence[Sequence[tuple[str, str]]],
) -> tuple[list[list[str]], dict[str, Counter[str]]]:
    """Each text as Roman Hindi words and what stands for the others, and the words' counts by language."""
    forms = [[(plain_form(word), language) for word, language in words] for words in texts]
    seen = {form: {"": float(count)} for form, count in Counter(form for form, _ in chain(*forms)).items()}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    chat: list[list[str]] = []
    for words in forms:
        chat.append([])
        for form, language in words:
            is_word = len(form) <= LONGEST_WORD and ROMAN_WORD.fullmatch(form)
            if is_word:
                counts[language][form := unstretched(form, seen)] += 1
            chat[-1].append(form if is_word and language == "hi" else context_word(form or " "))
    return chat, counts


def _attested(model: WordModel, data: WordData) -> Table:
    """For each Roman spelling, how many people gave it for each word."""
    attested: defaultdict[str, Counts] = defaultdict(lambda: defaultdict(float))
    for roman, word, count in data.listed + data.typed:
        if (word := model.standard(word)) in model.frequencies:
            attested[roman][word] += count
    return {roman: dict(own) for roman, own in attested.items()}


def _priors(speller: Speller, spellings: Sequence[str], attested: Table) -> Table:
    """What each spelling may mean before any chat is read."""
    model = speller.word_model
    guesses = _guess(speller, spellings, ROMAN_HINDI)
    for roman, word in HINDI_SHORTHAND:
        word = model.standard(plain_form(word))
        guesses[roman] = {**guesses[roman], word: guesses[roman].get(word, 0.0) + _SUGGESTED}
    return {roman: _readings(speller, own, attested.get(roman, {})) for roman, own in guesses.items()}


def _readings(speller: Speller, guesses: Weights, attested: Weights) -> Weights:
    weights = dict(guesses)
    for word, count in attested.items():
        weights[word] = weights.get(word, 0.0) + _ATTESTED * min(count, 10)
    return _pruned(speller.preferring_common(weights))


def _guess(speller: Speller, words: Sequence[str], kind: str) -> Table:
    distinct, guesses = list(dict.fromkeys(words)), {}
    for start in tqdm(range(0, len(distinct), 4096), desc="Spelling words", disable=None):
        guesses.update(speller.guess(distinct[start : start + 4096], kind))
    return {word: own for word, own in guesses.items() if own}


def _read_chat(model: WordModel, chat: Sequence[list[str]], readings: Table) -> tuple[Table, PairCounts]:
    """How often each spelling is expected to mean each word, and the bigrams of the likeliest readings."""
    meant: defaultdict[str, Counts] = defaultdict(lambda: defaultdict(float))
    bigrams: PairCounts = defaultdict(float)
    for words in chat:
        found = model.in_context(
            [readings.get(word) or {word if word[0] == "<" else LATIN: 1.0} for word in words]
        )
        for word, own in zip(words, found, strict=True):
            for reading, probability in own.items():
                meant[word][reading] += probability
        best = [max(own.items(), key=lambda entry: entry[1]) for own in found]
        for (first, chance), (second, other) in pairwise([(BOUNDARY, 1.0), *best, (BOUNDARY, 1.0)]):
            bigrams[first, second] += _CHAT_WEIGHT * chance * other
    return dict(meant), bigrams


def _fit_context(model: WordModel, bigrams: Mapping[tuple[str, str], float]) -> None:
    """Absolute discounting, which backs off to the two words' classes."""
    counts: Counts = defaultdict(float)
    for (first, _), count in bigrams.items():
        counts[first] += count
    total, by_count = sum(counts.values()), list(normalized(counts))
    endings = Counter(f"-{word[-size:]}" for word in by_count[_CLASS_WORDS:] for size in (1, 2))
    names = [*by_count[:_CLASS_WORDS], *dict(endings.most_common(_CLASS_ENDINGS)), ANY_ENDING]
    model.classes = {name: {} for name in names}

    known = {*model.frequencies, BOUNDARY, LATIN, NUMBER}
    classes = {word: model.class_of(word) for word in counts}
    class_counts: Counts = defaultdict(float)
    class_bigrams: PairCounts = defaultdict(float)
    model.bigrams, model.backoffs = {}, {}
    for (first, second), count in bigrams.items():
        class_counts[classes[first]] += count
        class_bigrams[classes[first], classes[second]] += count
        if count >= _RAREST_BIGRAM and first in known and second in known:
            probability = (count - _DISCOUNT) / counts[first]
            model.bigrams.setdefault(first, {})[second] = probability * total / counts[second]
            model.backoffs[first] = model.backoffs.get(first, 1.0) - probability
    for first in class_counts:
        for second in class_counts:
            expected = class_counts[first] * class_counts[second] / total
            if expected + (count := class_bigrams.get((first, second), 0.0)) > 1:
                model.classes[first][second] = (count + 0.5) / (expected + 0.5)


def _fit_english(
    speller: Speller, data: WordData, counts: Mapping[str, Counter[str]], attested: Table
) -> None:
    """Read common English words and names, and find the Devanagari words that people type as one of them."""
    model, size = speller.word_model, counts["en"].total()
    listed = filter(ROMAN_WORD.fullmatch, data.english_frequencies)
    words = [
        word
        for rank, word in enumerate(listed)
        if rank < _ENGLISH_WORDS or (rank < 4 * _ENGLISH_WORDS and counts["en"][word] > 2)
    ]
    uses = {
        word: (counts["en"][word] + counts["other"][word] + size * data.english_frequencies[word]) / 2
        for word in words
    }
    names = [word for word, count in counts["other"].items() if count > 1 and word not in uses]
    uses.update((word, counts["other"][word]) for word in names)
    readings = {**_guess(speller, names, ROMAN_HINDI), **_guess(speller, words, ENGLISH)}
    for word, guesses in readings.items():
        if word in ENGLISH_READINGS:
            readings[word] = {model.standard(plain_form(ENGLISH_READINGS[word])): 1.0}
        elif set(word).isdisjoint("aeiouy") or (
            len(word) < 5 and model.frequencies.get(letter_names(word), 0) > 1e-5
        ):
            readings[word] = {letter_names(word): 1.0}
        else:
            readings[word] = _readings(speller, guesses, attested.get(word, {}))
    model.english.update(
        {word: {next(iter(readings[word])): uses[word]} for word in words if word in readings}
    )

    as_hindi = {word: sum(own.values()) for word, own in model.spellings.items()}
    for roman, own in readings.items():
        for word, share in own.items():
            # "come" reads as कम too, but "kam" already accounts for the expected uses of that word.
            expected = counts["hi"].total() * model.frequencies.get(word, 0.0)
            is_loan = expected > 0 and as_hindi.get(word, 0.0) < 0.3 * expected + 1
            if is_loan and share > 0.1 and roman not in ENGLISH_SHORTHAND:
                # Of the English word's uses, no more mean this word than its frequency allows.
                count = min(uses[roman] * share, expected + 2) + uses[roman] ** 0.3
                model.loans.setdefault(roman, {})[word] = count * share
    model.loans = without_false_loans(model)


def without_false_loans(model: WordModel) -> Table:
    """A name that the English word list holds, such as "gandhi", stays if it is typed as Hindi too."""
    borrowed = {model.standard(plain_form(word)): roman for word, roman in LOAN_SPELLINGS.items()}
    loans: Table = {}
    for roman, own in model.loans.items():
        for word, count in own.items():
            is_name = roman not in model.english or word in model.hindi.get(roman, ())
            if word not in LOOKALIKES and word not in borrowed and (is_name or not HINDI_SOUND.search(word)):
                loans.setdefault(roman, {})[word] = count
    for word, roman in borrowed.items():
        loans.setdefault(roman, {})[word] = _BORROWED_COUNT
    return loans


def _add_listed(model: WordModel, attested: Table) -> None:
    """Count the word lists' spellings of words that occur in running text."""
    for roman, own in attested.items():
        for word, count in own.items():
            if model.frequencies[word] > 5e-7 and roman not in ENGLISH_SHORTHAND:
                row = model.hindi.setdefault(roman, {})
                row[word] = row.get(word, 0.0) + _LISTED_COUNT * min(count, 3)


def _mixed(counts: Mapping[str, float], prior: Weights) -> Weights:
    """The prior keeps a say however common a spelling is, or "wale" would drift to a near word, वाली."""
    learned = normalized(
        {word: counts.get(word, 0.0) + _PRIOR_COUNT * share for word, share in prior.items()}
    )
    return _pruned(
        normalized(
            {
                word: learned[word] ** _TRUST_IN_CHAT * share ** (1 - _TRUST_IN_CHAT)
                for word, share in prior.items()
            }
        )
    )


def _pruned(weights: Weights) -> Weights:
    return normalized({word: share for word, share in weights.items() if share >= _RAREST_READING})
