"""HIT's tokenizer: one token for each word, with the word's characters beside it.

transformers has no public hook for further per-token inputs. This module therefore overrides `_encode_plus`,
`_pad`, `_save_pretrained` and the two `_switch_to_..._mode` methods, as its own LayoutLM tokenizers do.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from tokenizers import Encoding, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor
from transformers import BatchEncoding, PreTrainedTokenizerFast

from modeling_hit.checkpoint_files import check_tokenizer_files, find_file, read_json
from modeling_hit.errors import ModelInputError
from modeling_hit.remote_code import SavesItsCode
from modeling_hit.text_features import SPECIAL_TOKENS, UNKNOWN_ID, Alphabet, Tfidf, WordEncoder
from modeling_hit.words import WORD_PATTERN, split_words

FORMAT_VERSION = 1
_PIPELINE_FLAGS = ("return_offsets_mapping", "return_special_tokens_mask")  # of token classification
_TFIDF_INPUTS = ["tfidf_ids", "tfidf_values"]
# What a decoder writes for its source's first, second, ... unknown word. No text splits into these.
COPY_TOKENS = [f"[copy{number}]" for number in range(1, 17)]


class HitTokenizer(SavesItsCode, WordEncoder, PreTrainedTokenizerFast):
    """Make one with `from_texts`. Words that are split already stay whole, and only targets get [EOS].

    Beside `input_ids` it returns `character_ids`, [words, max_word_length], and, if it has a `tfidf`,
    `tfidf_ids` and `tfidf_values`.
    """

    auto_classes = {"AutoTokenizer": [None, "tokenization_hit.HitTokenizer"]}
    vocab_files_names = {"tokenizer_file": "tokenizer.json", "tfidf_file": "tfidf.json"}

    @classmethod
    def convert_to_native_format(cls, trust_remote_code: bool = False, **kwargs: Any) -> dict[str, Any]:
        """Use tokenizer.json as it is. The stock method takes it apart for a subclass to rebuild."""
        return kwargs

    @classmethod
    def from_pretrained(
        cls, pretrained_model_name_or_path: str | PathLike[str], *args: Any, **kwargs: Any
    ) -> Self:
        """As the stock method, but a missing, damaged or foreign file is an error that names it."""
        path = pretrained_model_name_or_path
        if not find_file(path, "tokenizer_config.json", **kwargs) and not Path(path).is_dir():
            return super().from_pretrained(path, *args, **kwargs)  # its error says why the Hub gave nothing
        check_tokenizer_files(path, **kwargs)
        read_json(path, "tfidf.json", required=False, **kwargs)
        if "characters" not in read_json(path, "tokenizer_config.json", **kwargs):
            raise ModelInputError(f"tokenizer_config.json of {path} belongs to another model than HIT.")
        return super().from_pretrained(path, *args, **kwargs)

    def __init__(
        self,
        characters: str = "",
        max_word_length: int = 20,
        do_lower_case: bool = False,
        tfidf_file: str | None = None,
        format_version: int = FORMAT_VERSION,
        **kwargs: Any,
    ) -> None:
        if format_version > FORMAT_VERSION:
            raise ModelInputError(
                f"This tokenizer has format {format_version}, and this code reads up to {FORMAT_VERSION}. "
                "Upgrade paradox-hit."
            )
        if max_word_length < 1:
            raise ModelInputError(f"max_word_length is {max_word_length}, but must be 1 or more.")
        self.alphabet = Alphabet(characters)
        self.max_word_length, self.do_lower_case = max_word_length, do_lower_case
        self.tfidf = Tfidf.load(tfidf_file) if tfidf_file else None
        self._for_targets = False
        self._auto_map = self.auto_classes
        super().__init__(
            characters=characters,
            max_word_length=max_word_length,
            do_lower_case=do_lower_case,
            format_version=format_version,
            **{**SPECIAL_TOKENS, **kwargs},
        )
        self.backend_tokenizer.normalizer = (
            normalizers.Lowercase() if do_lower_case else normalizers.Sequence([])
        )
        # Older checkpoints saved another pattern, and must split text as `split_words` does.
        self.backend_tokenizer.pre_tokenizer = pre_tokenizers.Split(
            Regex(WORD_PATTERN), "removed", invert=True
        )
        if not isinstance(self.backend_tokenizer.model, models.WordPiece):
            self._set_vocabulary(self.backend_tokenizer.get_vocab(with_added_tokens=False))
        self._switch_to_input_mode()

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | Sequence[str]],
        vocab_size: int = 30_000,
        min_count: int = 2,
        **settings: Any,
    ) -> Self:
        """A tokenizer that knows the frequent words and characters of `texts`: strings, or lists of words."""
        special = {token: place for place, token in enumerate(SPECIAL_TOKENS.values())}
        backend = Tokenizer(models.WordLevel(special, SPECIAL_TOKENS["unk_token"]))
        tokenizer = cls(tokenizer_object=backend, **settings)
        tokenizer.learn(texts, vocab_size, min_count)
        return tokenizer

    def learn(
        self, texts: Iterable[str | Sequence[str]], vocab_size: int = 30_000, min_count: int = 2
    ) -> None:
        """Add the frequent words and characters of `texts`. Those already known keep their ids."""
        texts = [texts] if isinstance(texts, str) else texts
        written = Counter(
            word for text in texts for word in (split_words(text) if isinstance(text, str) else text)
        )
        counts: Counter[str] = Counter()
        for word, count in written.items():
            counts[self._spelling(word)] += count
        vocabulary = self.get_vocab()
        for word, count in counts.most_common():
            if word and count >= min_count and len(vocabulary) < vocab_size:
                vocabulary.setdefault(word, len(vocabulary))
        self._set_vocabulary(vocabulary)
        self.alphabet = self.alphabet.extended(written)

    def _set_vocabulary(self, vocabulary: dict[str, int]) -> None:
        # A WordPiece model without sub-words looks words up as WordLevel does. But the token-classification
        # pipeline trusts only such a model to know where words end, and would otherwise split at spaces.
        self.backend_tokenizer.model = models.WordPiece(
            vocabulary,
            unk_token=self.unk_token,
            continuing_subword_prefix="[no sub-words]",
            max_input_chars_per_word=max(map(len, vocabulary)),
        )

    @property
    def characters(self) -> str:
        return self.alphabet.characters

    @property
    def character_vocab_size(self) -> int:
        return self.alphabet.size

    @property
    def tfidf_size(self) -> int:
        return self.tfidf.size if self.tfidf else 0

    @property
    def model_input_names(self) -> list[str]:
        return ["input_ids", "attention_mask", "character_ids", *(_TFIDF_INPUTS if self.tfidf else [])]

    @model_input_names.setter
    def model_input_names(self, _: list[str]) -> None:
        """The base class sets them, but they follow from `tfidf`."""

    def decode_with_sources(
        self, sequences: Tensor | Sequence[Sequence[int]], sources: Sequence[str]
    ) -> list[str]:
        """What `generate` wrote for each of `sources`, with the unknown words that it copied from them.

        With `num_return_sequences`, a source's outputs follow one another, as `generate` gives them.
        """
        if isinstance(sources, str) or not sources or len(sequences) % len(sources):
            raise ModelInputError(
                f"Give a list of the texts that these {len(sequences)} outputs were written for."
            )
        encoded = self(list(sources), return_offsets_mapping=True)
        unknown = [
            [text[start:end] for id, (start, end) in zip(ids, spans, strict=True) if id == UNKNOWN_ID]
            for text, ids, spans in zip(sources, encoded.input_ids, encoded.offset_mapping, strict=True)
        ]
        each = len(sequences) // len(sources)
        return [" ".join(self.written_words(ids, unknown[row // each])) for row, ids in enumerate(sequences)]

    def written_words(self, ids: Tensor | Sequence[int], unknown_words: Sequence[str]) -> list[str]:
        """The words of one output, whose source had these `unknown_words`."""
        copies = dict(zip(COPY_TOKENS, unknown_words, strict=False))
        return [copies.get(word, word) for word in self.convert_ids_to_tokens(ids, skip_special_tokens=True)]

    def _switch_to_input_mode(self) -> None:
        self._set_mode(for_targets=False)

    def _switch_to_target_mode(self) -> None:
        self._set_mode(for_targets=True)

    def _set_mode(self, for_targets: bool) -> None:
        self._for_targets = for_targets
        end = f" {self.eos_token}" if for_targets else ""
        self.backend_tokenizer.post_processor = processors.TemplateProcessing(
            single=f"$A{end}",
            pair=f"$A {self.eos_token} $B:1{end}",
            special_tokens=[(self.eos_token, self.eos_token_id)],
        )

    def _encode_plus(
        self,
        text: str | Sequence,
        text_pair: str | Sequence | None = None,
        *,
        is_split_into_words: bool = False,
        return_tensors: str | None = None,
        **kwargs: Any,
    ) -> BatchEncoding:
        batched = isinstance(text, list | tuple)
        if is_split_into_words:
            batched = batched and bool(text) and isinstance(text[0], list | tuple)
        if batched and not text:
            raise ModelInputError("The list of texts is empty. Give the tokenizer one text or more.")
        texts, pairs = (text, text_pair) if batched else ([text], [text_pair] if text_pair else None)
        splitter = self.backend_tokenizer.pre_tokenizer
        if is_split_into_words:
            self.backend_tokenizer.pre_tokenizer = pre_tokenizers.Sequence([])
        try:
            batch = super()._encode_plus(texts, pairs, is_split_into_words=is_split_into_words, **kwargs)
        finally:
            self.backend_tokenizer.pre_tokenizer = splitter
        inputs = list(zip(texts, pairs, strict=True)) if pairs else texts
        origins = batch.get("overflow_to_sample_mapping", range(len(inputs)))
        rows = [
            self._spelt_words(encoding, inputs[origin], is_split_into_words)
            for encoding, origin in zip(batch.encodings, origins, strict=True)
        ]
        self._add_word_inputs(batch, rows, padded=bool(self.backend_tokenizer.padding or return_tensors))
        if return_tensors and not batched and all(map(kwargs.get, _PIPELINE_FLAGS)):
            self._keep_words_apart(batch, rows)
        if return_tensors:
            return self._to_tensors(batch, return_tensors)
        if batched or kwargs.get("return_overflowing_tokens"):
            return batch
        return BatchEncoding({name: values[0] for name, values in batch.items()}, batch.encodings)

    def _spelt_words(self, encoding: Encoding, source: str | Sequence, is_split: bool) -> list[str]:
        """Each token as the text spells it; "" for special tokens. The backend forgets unknown words."""
        # One text or a pair of texts, each of which is a string or a list of words.
        sides: Sequence = source if encoding.n_sequences == 2 else [source]
        words = []
        for token, side, place, (start, end) in zip(
            encoding.ids, encoding.sequence_ids, encoding.word_ids, encoding.offsets, strict=True
        ):
            if place is None or side is None or (token < len(SPECIAL_TOKENS) and token != UNKNOWN_ID):
                words.append("")
            else:
                words.append((sides[side][place] if is_split else sides[side])[start:end])
        return words

    def _add_word_inputs(self, batch: BatchEncoding, rows: list[list[str]], padded: bool) -> None:
        # A normalizer in the backend would move the offsets, so other Unicode forms are looked up here.
        for ids, words in zip(batch["input_ids"], rows, strict=True):
            for place, word in enumerate(words):
                if not word.isascii():
                    ids[place] = self._word_id(word)
        if self._for_targets:
            return
        distinct = list(dict.fromkeys(word for words in rows for word in words))
        spelt = dict(
            zip(distinct, self.alphabet.encode(distinct, self.max_word_length).tolist(), strict=True)
        )
        batch["character_ids"] = [[spelt[word].copy() for word in words] for words in rows]
        if self.tfidf:
            features = [self.tfidf.encode(list(filter(None, words))) for words in rows]
            for name, lists in zip(_TFIDF_INPUTS, zip(*features, strict=True), strict=True):
                batch[name] = _padded_features(lists) if padded else list(lists)

    def _keep_words_apart(self, batch: BatchEncoding, rows: list[list[str]]) -> None:
        """Stop the token-classification pipeline from joining a word to the one before it.

        It takes a known token for a sub-word if the text spells it with more or fewer characters, as with a
        joiner or a nukta. Such words are shown to it as unknown, and the model reads `normalized_ids`.
        """
        batch["normalized_ids"] = batch["input_ids"]
        batch["input_ids"] = [
            [
                id if len(self._spelling(word)) == len(word) else UNKNOWN_ID
                for id, word in zip(ids, words, strict=True)
            ]
            for ids, words in zip(batch["input_ids"], rows, strict=True)
        ]

    def _to_tensors(self, batch: BatchEncoding, kind: str | None) -> BatchEncoding:
        batch.convert_to_tensors(kind)
        # Empty lists do not tell the tensor its last dimension.
        if "character_ids" in batch and kind and 0 in batch["input_ids"].shape:
            batch["character_ids"] = batch["character_ids"].reshape(
                *batch["input_ids"].shape, self.max_word_length
            )
        return batch

    def pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> BatchEncoding:
        if encoded_inputs and not isinstance(encoded_inputs, Mapping):
            encoded_inputs = {name: [row[name] for row in encoded_inputs] for name in encoded_inputs[0]}
        for name in _TFIDF_INPUTS:
            if name in encoded_inputs and len(encoded_inputs[name]) and np.ndim(encoded_inputs[name][0]):
                encoded_inputs = {**encoded_inputs, name: _padded_features(encoded_inputs[name])}
        return super().pad(encoded_inputs, *args, **kwargs)

    def _pad(self, encoded_inputs: dict[str, Any], *args: Any, **kwargs: Any) -> dict[str, Any]:
        padded = super()._pad(encoded_inputs, *args, **kwargs)
        if "character_ids" in padded:
            words = list(padded["character_ids"])
            filler = [[0] * self.max_word_length] * (len(padded["input_ids"]) - len(words))
            left = (kwargs.get("padding_side") or self.padding_side) == "left"
            padded["character_ids"] = filler + words if left else words + filler
        return padded

    def _save_pretrained(
        self,
        save_directory: str | PathLike[str],
        file_names: tuple[str, ...],
        legacy_format: bool | None = None,
        filename_prefix: str | None = None,
    ) -> tuple[str, ...]:
        self.save_code(save_directory)
        file = Path(
            save_directory, "-".join(filter(None, [filename_prefix, self.vocab_files_names["tfidf_file"]]))
        )
        if self.tfidf:
            self.tfidf.save(file)
            file_names += (str(file),)
        else:
            file.unlink(missing_ok=True)  # an earlier checkpoint's file would be loaded as this one's
        return super()._save_pretrained(save_directory, file_names, legacy_format, filename_prefix)


def _padded_features(rows: Sequence) -> list[list[float]]:
    lists = [row if isinstance(row, list) else row.tolist() for row in rows]
    longest = max(map(len, lists))
    return [row + [0] * (longest - len(row)) for row in lists]
