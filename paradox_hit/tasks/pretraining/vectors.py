"""What a few million words cannot teach: vectors of meaning from a multilingual encoder, and from counts."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import coo_matrix
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import normalize
from tqdm.auto import tqdm
from transformers import AutoModel, AutoTokenizer

from modeling_hit.tagging import length_batches

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LONGEST, _TOKENS_PER_BATCH = 64, 1024
_REACH = 3  # words on each side count as a word's context
_COUNT_WIDTH = 128


@torch.no_grad()
def teacher_vectors(texts: Sequence[str], dtype: torch.dtype) -> np.ndarray:
    """One vector of length 1 for each text. The teacher reads English and Devanagari, but not Roman Hindi."""
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModel.from_pretrained(TEACHER, dtype=dtype, attn_implementation="eager")  # quicker on a CPU
    ids = tokenizer(list(texts), truncation=True, max_length=_LONGEST).input_ids
    vectors = np.zeros((len(ids), model.config.hidden_size), dtype=np.float32)
    for rows in tqdm(
        list(length_batches(list(map(len, ids)), _TOKENS_PER_BATCH)), desc="teacher", mininterval=10
    ):
        batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        vectors[rows] = (model(**batch).last_hidden_state.float() * batch.attention_mask[..., None]).sum(1)
    return normalize(vectors)


def narrowed(vectors: np.ndarray, width: int) -> np.ndarray:
    """The principal components, with the large ones damped, as rows of length 1."""
    pca = PCA(width, random_state=0)
    return normalize(pca.fit_transform(vectors) / pca.explained_variance_**0.25).astype(np.float32)


def count_vectors(texts: Sequence[Sequence[int]], vocab_size: int) -> np.ndarray:
    """The SVD of each word's positive mutual information with its neighbours (Levy et al., 2015)."""
    ids = np.concatenate(texts)
    rows = np.repeat(np.arange(len(texts)), list(map(len, texts)))
    counts = coo_matrix((vocab_size, vocab_size)).tocsr()
    for gap in range(1, _REACH + 1):
        near = rows[gap:] == rows[:-gap]
        pairs = ids[gap:][near], ids[:-gap][near]
        counts += coo_matrix((np.full(near.sum(), 1 / gap), pairs), counts.shape)
    table = (counts + counts.T).tocoo()
    totals = np.asarray(table.sum(1)).ravel()
    contexts = totals**0.75 / (totals**0.75).sum()
    table.data = np.log(table.data / totals[table.row] / contexts[table.col]).clip(min=0)
    svd = TruncatedSVD(min(_COUNT_WIDTH, vocab_size - 1), random_state=0)
    return normalize(svd.fit_transform(table.tocsr()) / svd.singular_values_.clip(min=1e-6) ** 0.5)
