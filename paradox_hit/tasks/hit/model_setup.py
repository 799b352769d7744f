"""Find the head of a task or a checkpoint, and build the model that training starts from."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from transformers import PreTrainedModel

from modeling_hit import HitConfig, HitTokenizer
from paradox_hit.errors import InputError
from paradox_hit.tasks.hit.classification import TextClassification, TokenClassification
from paradox_hit.tasks.hit.head import Example, Head
from paradox_hit.tasks.hit.hit_arguments import HitArguments
from paradox_hit.tasks.hit.language_modeling import FillMask, Seq2Seq
from paradox_hit.tasks.hit.starts import Start, open_start
from paradox_hit.tasks.hit.zero_shot import ZeroShot
from paradox_hit.training.arguments import parse_overrides

HEADS: dict[str, type[Head]] = {
    "text-classification": TextClassification,
    "token-classification": TokenClassification,
    "fill-mask": FillMask,
    "seq2seq": Seq2Seq,
    "zero-shot-classification": ZeroShot,
}


def task_of_config(config: HitConfig, checkpoint: str) -> str:
    for task, head in HEADS.items():
        if head.is_head_of(config):
            return task
    raise InputError(f"{checkpoint} is an encoder without a head. Train one with --model_name_or_path.")


# What a checkpoint's head put into its config, with the values of a model that has no head.
_HEADLESS = {
    "is_encoder_decoder": False,
    "problem_type": None,
    "tfidf_size": 0,
    "ngram_size": 0,
    "linear_share": 0.0,
    "use_crf": False,
    "match_labels": False,
    "use_copying": False,
    "copy_token_ids": None,
    "embed_copy_tokens": False,
}
_SET_BY_FLAGS = {
    "vocab_size": "--vocab_size",
    "tfidf_size": "--tfidf_features",
    "ngram_size": "--tfidf_features",
    "match_labels": "--task",
    "copy_token_ids": "--copy_unknown_words",
}
_WORD_TABLES = ("embed_words.weight", "lm_head.weight", "lm_head.bias")


def initial_model(
    args: HitArguments,
    head_class: type[Head],
    examples: Sequence[Example],
    resumed: Mapping[str, Any] | None = None,
    start: Start | None = None,
) -> tuple[PreTrainedModel, Head]:
    """A new model, or any HIT checkpoint under the head that is wanted.

    The vocabulary, the labels and TF-IDF are learnt from the training `examples` alone.
    `resumed` has the settings of an unfinished run. It keeps its head, whatever is recommended today.
    `start` stands in for the checkpoint that `args` names.
    """
    overrides = parse_overrides(args.config_overrides, HitConfig)
    for name in overrides.keys() & _SET_BY_FLAGS.keys():
        raise InputError(f"{name} cannot be overridden. It follows from {_SET_BY_FLAGS[name]}.")
    if overrides.get("use_crf") and args.task != "token-classification":
        raise InputError(f"A CRF is for token-classification, not for {args.task}.")
    if start is None and args.model_name_or_path:
        start = open_start(args.model_name_or_path)
    if start:
        config, tokenizer, source, _ = start
    else:
        source = None
        config = HitConfig.from_preset(args.preset or "default")
        tokenizer = HitTokenizer.from_texts([], do_lower_case=args.lowercase)
    head = head_class(config, tokenizer)
    is_trained = start is not None and head_class.is_head_of(config) and head.knows_labels(examples)
    if not is_trained:
        config.update({**_HEADLESS, "num_labels": 2})
        tokenizer.tfidf = None
    config.update(overrides)
    if not is_trained and args.preset != "paper":
        for name, value in head_class.recommended(config, examples).items():
            default = resumed.get(name, _HEADLESS[name]) if resumed else value
            setattr(config, name, overrides.get(name, default))

    if head_class.predicts_words or not args.freeze_encoder:  # a frozen encoder could not learn new words
        texts = [example.words for example in examples]
        texts += [example.target for example in examples if head_class.predicts_words and example.target]
        tokenizer.learn(
            texts, len(tokenizer) + args.vocab_size, args.min_word_count or head_class.min_word_count
        )
    keeps_head = head.fit(examples, args, is_trained)
    config.vocab_size, config.character_vocab_size = len(tokenizer), tokenizer.character_vocab_size
    model = head_class.model_class(config)
    head.configure_model(model, examples)
    if source is not None:
        _copy_weights(source.base_model, model.base_model)
        if keeps_head:
            _copy_weights(source, model)
    if args.freeze_encoder:
        model.base_model.requires_grad_(False)
        # A head that predicts words has the embeddings as its output layer.
        model.get_input_embeddings().requires_grad_(head_class.predicts_words)
    return model, head


@torch.no_grad()
def _copy_weights(source: PreTrainedModel, model: PreTrainedModel) -> None:
    """Copy the weights that both have. A new word starts with the unknown token's embedding."""
    trained = source.state_dict()
    for name, weight in model.state_dict().items():
        if (old := trained.get(name)) is None:
            continue
        grows = name.endswith((*_WORD_TABLES, "embed_characters.weight"))
        if old.shape[grows:] != weight.shape[grows:]:
            raise InputError(
                f"The checkpoint's {name} has shape {tuple(old.shape)}, not {tuple(weight.shape)}. "
                "Leave its sizes out of --config_overrides."
            )
        weight[: len(old)] = old
        if name.endswith(_WORD_TABLES):
            weight[len(old) :] = old[model.config.unk_token_id]
