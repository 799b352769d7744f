"""PARADOX's BPE: it keeps vowel signs with their letters, and decodes any text back exactly."""

import json
from collections import Counter
from collections.abc import Sequence

from tokenizers import Regex, Tokenizer, decoders, normalizers, pre_tokenizers, processors
from tokenizers.models import BPE
from tokenizers.trainers import BpeTrainer
from transformers import PreTrainedTokenizerFast

from modeling_hit.errors import ModelInputError

PAD, START, END = "<pad>", "<s>", "</s>"
_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
_LETTER = "\\p{L}\\p{M}\u200c\u200d"
_PIECES = Regex(f" ?[{_LETTER}]+| ?\\p{{N}}+| ?[^\\s{_LETTER}\\p{{N}}]+|\\s")
_RAREST_CHARACTER = 3  # rarer ones are spelled in bytes, which trains the byte tokens


def _assemble(model: BPE) -> Tokenizer:
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Prepend(" ")
    tokenizer.pre_tokenizer = pre_tokenizers.Split(_PIECES, "isolated")
    tokenizer.decoder = decoders.Sequence(
        [decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"$A {END}", pair=f"$A {END} $B {END}", special_tokens=[(END, 2)]
    )
    return tokenizer


def train_tokenizer(texts: Sequence[str], vocab_size: int) -> PreTrainedTokenizerFast:
    """Learn up to `vocab_size` tokens. Ids 0, 1 and 2 are padding, start and end, as in `ParadoxConfig`."""
    reserved = [PAD, START, END, *_BYTES]
    if vocab_size <= len(reserved):
        raise ModelInputError(
            f"vocab_size is {vocab_size}, but bytes and special tokens alone take {len(reserved)}."
        )
    counts: Counter[str] = Counter(" " * _RAREST_CHARACTER)
    for text in texts:
        counts.update(text)
    common = counts.most_common(vocab_size - len(reserved))
    alphabet = [character for character, count in common if count >= _RAREST_CHARACTER]
    trainer = BpeTrainer(
        vocab_size=vocab_size,
        min_frequency=2,
        special_tokens=reserved,
        initial_alphabet=alphabet,
        limit_alphabet=len(alphabet),
        show_progress=False,
    )
    learner = _assemble(BPE())
    learner.train_from_iterator(texts, trainer)
    # A second tokenizer, since the trainer has made the bytes special, and decoding would skip them.
    learned = json.loads(learner.to_str())["model"]
    model = BPE(learned["vocab"], [tuple(pair) for pair in learned["merges"]], byte_fallback=True)
    return PreTrainedTokenizerFast(
        tokenizer_object=_assemble(model),
        pad_token=PAD,
        bos_token=START,
        eos_token=END,
        split_special_tokens=True,
        clean_up_tokenization_spaces=False,
        model_input_names=["input_ids", "attention_mask"],
    )
