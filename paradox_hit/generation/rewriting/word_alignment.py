"""Which word translates which, by IBM Model 1 (Brown et al. 1993)."""

from collections.abc import Sequence

import numpy as np

_ITERATIONS = 5
_NULL = ""  # what a word with no counterpart translates


def alignment_weights(sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]) -> list[np.ndarray]:
    """For each pair, [target words, source words]: the probability of the one as the other's translation.

    nltk's version keeps its table in dictionaries, and takes minutes where this takes seconds.
    """
    ids: dict[str, int] = {}

    def numbered(words: Sequence[str]) -> np.ndarray:
        return np.array([ids.setdefault(word.lower(), len(ids)) for word in words], dtype=np.int64)

    grids = [
        numbered(target)[:, None] + (numbered([_NULL, *source]) << 32)
        for source, target in zip(sources, targets, strict=True)
    ]
    links, link_at = np.unique(np.concatenate([grid.ravel() for grid in grids]), return_inverse=True)
    widths = np.concatenate([np.full(len(grid), grid.shape[1]) for grid in grids])
    target_at, source_of = np.repeat(np.arange(len(widths)), widths), links >> 32
    table = np.ones(len(links))
    for _ in range(_ITERATIONS):
        weights = table[link_at]
        counts = np.bincount(link_at, weights / np.bincount(target_at, weights)[target_at])
        table = counts / np.bincount(source_of, counts)[source_of]
    pieces = np.split(table[link_at], np.cumsum([grid.size for grid in grids])[:-1])
    return [piece.reshape(grid.shape)[:, 1:] for piece, grid in zip(pieces, grids, strict=True)]
