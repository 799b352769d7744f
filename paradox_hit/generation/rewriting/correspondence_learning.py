"""Learn `correspondences.tsv` from the translator's training pairs.

python -m paradox_hit.generation.rewriting.correspondence_learning
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from paradox_hit.corpora.named.running_text import held_out_texts
from paradox_hit.generation.large_corpus import TextFilter
from paradox_hit.generation.rewriting.correspondences import (
    TABLE,
    USUALLY_ALONE,
    Correspondences,
    Stem,
    english_stems,
    hindi_stems,
    spoken,
)
from paradox_hit.generation.rewriting.pairs import load_model_written_pairs, load_public_pairs
from paradox_hit.generation.rewriting.word_alignment import alignment_weights
from paradox_hit.languages.switch_points import ENGLISH, HINDI

_FEWEST_LINKS = 0.4  # that two words are expected to have in the pairs
_WEAKEST = 0.05  # their links, over the geometric mean of all the links of each
_PRIOR_WORDS = 8  # how many occurrences `USUALLY_ALONE` counts for

Words = Sequence[str]


def learn(pairs: Iterable[tuple[Words, Words]], clean: Iterable[tuple[Words, Words]]) -> Correspondences:
    """Find the counterparts in `pairs`, and then count in the `clean` ones how often a stem has none."""
    english, hindi = [], []
    for left, right in pairs:
        stems = [stem for _, word in spoken(left) for stem in english_stems(word)]
        copied = {stem for word in right for stem in english_stems(word)} & {*stems}
        translated = [word for _, word in spoken(right) if copied.isdisjoint(english_stems(word))]
        if translated and (stems := [stem for stem in stems if stem not in copied]):
            english.append(stems)
            hindi.append([stem for word in translated for stem in hindi_stems(word)])
    links: defaultdict[tuple[str, str], float] = defaultdict(float)
    totals: defaultdict[Stem, float] = defaultdict(float)
    weights = alignment_weights(english, hindi), alignment_weights(hindi, english)
    for left, right, forward, backward in zip(english, hindi, *weights, strict=True):
        both = np.sqrt(
            forward / forward.sum(1, keepdims=True) * (backward / backward.sum(1, keepdims=True)).T
        )
        for row, column in zip(*np.nonzero(both > 0.1), strict=True):
            links[left[column], right[row]] += both[row, column]
            totals[Stem(ENGLISH, left[column])] += both[row, column]
            totals[Stem(HINDI, right[row])] += both[row, column]
    found = Correspondences({}, {})
    for (one, other), count in sorted(links.items(), key=lambda link: (-link[1], link[0])):
        if count > max(
            _FEWEST_LINKS, _WEAKEST * math.sqrt(totals[Stem(ENGLISH, one)] * totals[Stem(HINDI, other)])
        ):
            found.hindi.setdefault(one, []).append(other)
    seen: Counter[Stem] = Counter()
    alone: Counter[Stem] = Counter()
    for pair in clean:
        alignment = found.align(*pair)
        seen.update(alignment.stems)
        alone.update(alignment.alone)
    found.alone = {
        stem: (alone[stem] + USUALLY_ALONE * _PRIOR_WORDS) / (count + _PRIOR_WORDS)
        for stem, count in seen.items()
        if count >= _PRIOR_WORDS
    }
    return found


if __name__ == "__main__":
    text_filter = TextFilter(held_out_texts())
    public, (written, _) = load_public_pairs(text_filter), load_model_written_pairs(text_filter)
    learn((pair[:2] for pair in [*public, *written]), (pair[:2] for pair in written)).save(TABLE)
