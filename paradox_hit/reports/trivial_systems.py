"""Systems that need no model. A score means little until it beats theirs."""

import random
from collections import defaultdict
from collections.abc import Sequence

from evaluate_metrics import LanguageTagger
from evaluate_metrics.bleu import bleu_scores

TRIVIAL_SYSTEMS = {
    "fixed_text": "one fixed text",
    "random_text": "random training text",
    "earlier_text": "author's earlier text",
    "last_text": "author's last text",
}
_CANDIDATES = 100
_JUDGES = 300


def trivial_outputs(
    authors: Sequence[str],
    training_authors: Sequence[str],
    training_texts: Sequence[str],
    tagger: LanguageTagger,
    seed: int,
) -> dict[str, list[str]]:
    """Each system's output for each of `authors`. An author without training texts gets a random one."""
    if not training_texts:
        return {}
    chance = random.Random(seed)
    histories = defaultdict(list)
    for author, text in zip(training_authors, training_texts, strict=True):
        histories[author].append(text)
    anyones = chance.choices(training_texts, k=len(authors))
    outputs = {
        "fixed_text": [_best_fixed_text(training_texts, tagger, chance)] * len(authors),
        "random_text": anyones,
    }
    if any(author and author in histories for author in authors):
        pools = [histories.get(author, [text]) for author, text in zip(authors, anyones, strict=True)]
        outputs["earlier_text"] = [chance.choice(pool) for pool in pools]
        outputs["last_text"] = [pool[-1] for pool in pools]
    return outputs


def _best_fixed_text(texts: Sequence[str], tagger: LanguageTagger, chance: random.Random) -> str:
    """The candidate with the best CM BLEU against other training texts. It never sees a reference."""
    sample = chance.sample(texts, min(len(texts), _JUDGES))
    tags = tagger(sample)

    def total_bleu(place: int) -> float:
        judges = [[judge] for judge in tags[:place] + tags[place + 1 :]]
        return sum(bleu_scores([tags[place]] * len(judges), judges))

    return sample[max(range(min(len(sample), _CANDIDATES)), key=total_bleu)]


def with_seed_words(texts: Sequence[str], references: Sequence[str]) -> list[str]:
    """Each text with its first word replaced by that of its reference."""
    return [
        " ".join(reference.split()[:1] + text.split()[1:])
        for text, reference in zip(texts, references, strict=True)
    ]
