"""Choose among a sentence's switch points until it has the share of Hindi that is wanted."""

import random
from collections.abc import Iterator, Mapping, Sequence

from paradox_hit.languages.clause_switches import Variant, clause_variants
from paradox_hit.languages.grammar import FUNCTION_WORDS, key
from paradox_hit.languages.scripts import is_devanagari, shipped_transliterator
from paradox_hit.languages.switch_points import ENGLISH, HINDI, Switch, SwitchPoints, Word

USUAL_SHARE = 0.6  # of Hindi, where none is asked for
NEAR_ENOUGH = 0.15  # a text in one language will do for a share that is this near to 0 or 1
_CHANCE = 0.1  # how much of the share `variety` may give up for another wording
_EVERYDAY = 30.0  # occurrences in the transliterator's training chat


def switch(
    words: Sequence[Word],
    share: float | None,
    rng: random.Random,
    variety: float = 0.0,
    devanagari: bool = False,
) -> list[Word]:
    """`words` with as many switched, in either direction, as brings them nearest to `share`.

    Without a `share`, Hindi words give way down to `USUAL_SHARE`, and only those that people switch readily.
    `variety`, from 0 up, is how much chance decides which. `devanagari` is the script of the result.
    """
    hindi, english = _counts(words)
    wanted = USUAL_SHARE if share is None else share
    if not hindi + english:
        return list(words)
    points = SwitchPoints(words)
    if hindi / (hindi + english) > wanted:
        switches = sorted(
            points.to_english(), key=lambda one: _reluctance(one, words) + variety * rng.random()
        )
    elif share is None:
        return list(words)
    else:
        switches = points.to_hindi()
        rng.shuffle(switches)
        switches = [*(_loans(words) if devanagari else ()), *switches]

    chosen: dict[int, tuple[Switch, list[Word]]] = {}  # by each place that a switch covers
    for one in switches:
        replaced = {
            chosen[at][0].start: chosen[at] for at in range(one.start, one.end) if at in chosen
        }.values()
        if any(old.start < one.start or old.end > one.end for old, _ in replaced):
            continue
        new = _worded(words[one.start : one.end], rng.choice(one.wordings) if variety else one.wordings[0])
        now = [word for at, word in enumerate(words[one.start : one.end], one.start) if at not in chosen]
        lost, gained = _counts([*now, *(word for _, own in replaced for word in own)]), _counts(new)
        then = hindi - lost[0] + gained[0], english - lost[1] + gained[1]
        is_nearer = abs(then[0] / max(sum(then), 1) - wanted) < abs(hindi / (hindi + english) - wanted)
        if share is None:
            is_barely_mixed = hindi / (hindi + english) > 1 - NEAR_ENOUGH
            is_nearer = is_barely_mixed or (is_nearer and not one.reluctant)
        if is_nearer and (then[0] or wanted <= NEAR_ENOUGH):
            hindi, english = then
            chosen.update(dict.fromkeys(range(one.start, one.end), (one, new)))
    result, originals = _applied(words, chosen)
    if share is not None and hindi / (hindi + english) > share:
        return _nearest(list(clause_variants(result, originals)), share, rng, variety)
    return result


def _applied(
    words: Sequence[Word], chosen: Mapping[int, tuple[Switch, list[Word]]]
) -> tuple[list[Word], list[Sequence[Word]]]:
    """The words after the switches, and those that each has replaced."""
    result: list[Word] = []
    originals: list[Sequence[Word]] = []
    for place, word in enumerate(words):
        if place not in chosen:
            result.append(word)
            originals.append([word])
        elif place == (one := chosen[place][0]).start:
            result += chosen[place][1]
            originals += [words[place : one.end], *[()] * (len(chosen[place][1]) - 1)]
    return result, originals


def _nearest(
    stretches: Sequence[Sequence[Variant]], share: float, rng: random.Random, variety: float
) -> list[Word]:
    """A variant of each stretch, chosen in turn while the others stay as they are."""
    chosen = [own[0] for own in stretches]
    hindi, english = _counts([word for variant in chosen for word in variant.words])
    for place in [*range(len(stretches))] * 2:
        old = _counts(chosen[place].words)
        hindi, english = hindi - old[0], english - old[1]
        costs = []
        for variant in stretches[place]:
            new = _counts(variant.words)
            total = max(hindi + english + sum(new), 1)
            is_unmixed = not hindi + new[0] and share > NEAR_ENOUGH
            # A clause moves the share of a long text little, so its oddness counts as little.
            oddness = (variant.oddness + variety * _CHANCE * rng.random()) * sum(old) / total
            costs.append(abs((hindi + new[0]) / total - share) + oddness + is_unmixed)
        chosen[place] = stretches[place][costs.index(min(costs))]
        new = _counts(chosen[place].words)
        hindi, english = hindi + new[0], english + new[1]
    return [word for variant in chosen for word in variant.words]


def _counts(words: Sequence[Word]) -> tuple[int, int]:
    languages = [word.language for word in words]
    return languages.count(HINDI), languages.count(ENGLISH)


def _reluctance(one: Switch, words: Sequence[Word]) -> float:
    """People switch a formal word, such as भुगतान, long before one that they type every day, such as घर."""
    model = shipped_transliterator().speller.word_model
    rarest = min(
        sum(model.spellings.get(model.standard(word.reading), {}).values())
        for word in words[one.start : one.end]
    )
    by_kind = {"verb": 0.3, "opening": 0.5, "clause": 0.3}.get(one.kind, 0.0)
    return rarest / (rarest + _EVERYDAY) + by_kind + one.reluctant


def _loans(words: Sequence[Word]) -> Iterator[Switch]:
    """An English word that came in Devanagari counts as Hindi if it stays so."""
    for place, word in enumerate(words):
        if word.language == ENGLISH and is_devanagari(word.text):
            yield Switch(place, place + 1, [word.text], "loan")


def _worded(old: Sequence[Word], wording: str) -> list[Word]:
    """The words of `wording`, in the place and the case of `old`. One that `old` has too stays as typed."""
    kept = {key(word.reading): word for word in old}
    texts = wording.split()
    replaced = [word for word in old if key(word.reading) not in map(key, texts)] or old
    places = [word.source for word in replaced if word.source]
    source = (min(places)[0], max(places)[1]) if places else None
    certainty = min(
        (word.certainty for word in replaced if key(word.reading) not in FUNCTION_WORDS), default=1.0
    )
    new = [
        kept[key(text)]._replace(text=kept[key(text)].text.lower(), space=" ", capital=False)
        if key(text) in kept
        else Word(text, HINDI if is_devanagari(text) else ENGLISH, text, " ", source, certainty=certainty)
        for text in texts
    ]
    return [new[0]._replace(space=old[0].space, capital=old[0].capital or old[0].text.istitle()), *new[1:]]
