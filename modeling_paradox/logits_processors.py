"""The pipeline's logits processors: one keeps seed words whole and scripts pure, and one ranks draws."""

import re
import unicodedata

import torch
from torch import Tensor
from transformers import LogitsProcessor, PreTrainedTokenizerBase

# At 1 the score is SLOR, which likes rare words too well; at 0 it is the likelihood, which likes dull texts.
_FREQUENCY_WEIGHT = 0.7
_BYTE = re.compile(r"<0x(..)>")


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def _is_latin(character: str) -> bool:
    return "LATIN" in unicodedata.name(character, "")


def _spelling(token: str) -> str:
    """A byte that is only a part of a character counts as a letter of another script."""
    if byte := _BYTE.fullmatch(token):
        return chr(code) if (code := int(byte[1], 16)) < 128 else "क"
    return token


class TokenKinds:
    """For each token: whether it has Latin letters, has others, and goes on with the word before it."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, vocab_size: int) -> None:
        special = {*tokenizer.all_special_tokens, None}
        tokens = tokenizer.convert_ids_to_tokens(list(range(vocab_size)))
        pieces = ["" if token in special else _spelling(token) for token in tokens]
        scripts = [{_is_latin(letter) for letter in piece if _is_letter(letter)} for piece in pieces]
        self.latin = torch.tensor([True in found for found in scripts])
        self.native = torch.tensor([False in found for found in scripts])
        self.extends_word = torch.tensor([any(map(_is_letter, piece[:1])) for piece in pieces])

    def banned(self, mixing: Tensor, is_seeded: bool, complete_word: bool) -> Tensor:
        """For the first new token, and for the later ones: [1, 2, V]. `mixing` is what the user asked for."""
        banned = torch.zeros(2, len(self.latin), dtype=torch.bool)
        native_share, asks_for_more = mixing[0, -1], not mixing[0, :-1].isnan().all()
        if native_share == 0:
            banned |= self.native
        elif native_share == 1 and not asks_for_more:
            banned |= self.latin
        elif native_share == 1 and not (is_seeded and complete_word):
            # The other language needs its Latin letters, so only the first new word is held to the script.
            banned[0] = ~self.native
        if is_seeded and not complete_word:
            banned[0] |= self.extends_word
        return banned[None]


class BanTokens(LogitsProcessor):
    """Serves one call of `generate`. `banned` has a row of `TokenKinds.banned` for each request."""

    def __init__(self, banned: Tensor) -> None:
        self.banned, self.first_length = banned, 0

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        self.first_length = self.first_length or input_ids.shape[1]
        banned = self.banned[:, int(input_ids.shape[1] > self.first_length)]
        return scores.masked_fill(banned.repeat_interleave(len(scores) // len(banned), 0), -torch.inf)


class ScoreDraws(LogitsProcessor):
    """Scores the texts of one call of `generate` as they are sampled, and changes no logit.

    The score is a text's mean log-probability, less what its tokens would get by their frequency alone, after
    SLOR (Pauls and Klein, 2012). So it is high where the words belong together, and not just where they are
    common. A token that the text already holds gets no credit for being rare.
    """

    def __init__(self, log_frequencies: Tensor, pad_token_id: int) -> None:
        self.baseline, self.pad_token_id = _FREQUENCY_WEIGHT * log_frequencies.float(), pad_token_id
        self.gains: list[Tensor] = []  # [B] for each token that has been drawn
        self.last: Tensor | None = None  # [B, V], the log-probabilities that the latest was drawn from

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        self._record(input_ids)
        self.last = scores.log_softmax(-1)
        return scores

    def scores(self, sequences: Tensor) -> Tensor:
        """Call it once, with what `generate` returned."""
        self._record(sequences)
        return torch.stack(self.gains).nanmean(0)

    def _record(self, ids: Tensor) -> None:
        if self.last is not None:
            drawn, is_new = ids[:, -1], (ids[:, :-1] != ids[:, -1:]).all(1)
            gains = self.last.gather(1, drawn[:, None])[:, 0] - self.baseline[drawn] * is_new
            self.gains.append(gains.masked_fill(drawn == self.pad_token_id, torch.nan))
