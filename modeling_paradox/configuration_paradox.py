"""PARADOX's settings and presets."""

from copy import copy, deepcopy
from typing import Any, Self

from modeling_hit.configuration_fame import FameConfig
from modeling_hit.errors import ModelInputError

UNKNOWN_PERSONA = 0


def _sizes(width: int, encoder: int, decoder: int, heads: int, inner: int) -> dict[str, Any]:
    return {
        "d_model": width,
        "encoder_layers": encoder,
        "decoder_layers": decoder,
        "encoder_attention_heads": heads,
        "decoder_attention_heads": heads,
        "encoder_ffn_dim": inner,
        "decoder_ffn_dim": inner,
    }


_BEYOND_THE_PAPER = {
    "pre_norm": True,
    "gated_ffn": True,
    "activation_function": "silu",
    "position_encoding": "rotary",
    "cross_attention_layers": 1,
    "contextual_persona": "linear",
    "persona_in_decoder": True,
    "copy_from_history": True,
}
# What a corpus of millions of words needs: dropout only slows a run of few epochs, and alignment is costly.
_FEW_EPOCHS = {"dropout": 0.0, "use_alignment": False}


class ParadoxConfig(FameConfig):
    """The defaults are the paper's architecture at a small size. `FameConfig` lists the shared fields.

    Args:
        persona2id: The id of each author's name. Id 0 is the unknown persona.
        num_personas: The number of ids, 0 included. By default, as many as `persona2id` needs.
        use_speaker_id: Add the persona's embedding to the encoder's input (Eq. 1).
        contextual_persona: What joins the encoder's output (Eq. 2-4): "randomized", "linear" or "none".
        kl_weight: λ of Eq. 9, against the cross-entropy summed over a text.
        use_alignment: Re-align the output distribution (Eq. 5, 6).
        alignment_rank: The width of the alignment's queries and keys. By default, the root of `d_model`.
        alignment_gradient_share: The share of the alignment's rows, drawn anew at each step, that its
            gradient is estimated from. The forward pass is always exact.
        persona_in_decoder: Add the persona's embedding to the decoder's input too.
        project_persona: Give the decoder's input and its output each their own projection of the persona.
        copy_from_history: Let the decoder point at tokens of the history.
        languages: The languages of the training texts, where they are known.
        steered_language: The language whose share `mixing` asks for. None means no steering.
        steering_gain: Outside training, how many times stronger than it was learned a request acts.
        habit_contrast: How much further a persona's text should lean to one language than the mean of its
            training texts, as a factor of the log-odds. With None, `generate` does not steer unasked.
        registers: The kinds of text that the model can be asked for. The first is the default.
        fluency: What `generate` asks of a model with registers: from 0, text as people type it, to 1, short
            and carefully written sentences. A dict names each register's own.
        persona_gain: Outside training, how strongly a persona's embedding acts in each register, by its name.
            The default is 1. The embedding holds an author's subjects, which seldom suit another register.
        best_of: How many draws the pipeline makes for each text, to keep the most fluent. With None the model
            has no `log_frequencies` to rank them by.
        persona_spellings: How each persona types common words, as "nahi=nhi hai=h". Cool sampling keeps to
            the commonest spelling, so the pipeline puts these in its place. With None no persona has any.
        history_size: The number of earlier texts that the encoder read in training.
        cleaning: The cleaning steps that the training texts went through.
    """

    model_type = "paradox"
    # `generate` makes a cache with this many layers.
    attribute_map = {**FameConfig.attribute_map, "num_hidden_layers": "decoder_layers"}
    choices = {**FameConfig.choices, "contextual_persona": ("randomized", "linear", "none")}
    presets = {
        "tiny": {**_BEYOND_THE_PAPER, **_sizes(64, 1, 2, 2, 128), "vocab_size": 600},
        "mini": {**_BEYOND_THE_PAPER, **_sizes(96, 1, 2, 3, 256), "vocab_size": 1500},
        "small": {**_BEYOND_THE_PAPER, **_sizes(192, 1, 4, 3, 448), "vocab_size": 3000},
        "base": {**_BEYOND_THE_PAPER, **_sizes(384, 2, 6, 6, 1024), "vocab_size": 8000},
        "large": {**_BEYOND_THE_PAPER, **_sizes(256, 1, 6, 4, 640), **_FEW_EPOCHS, "vocab_size": 6144},
        "paper": {**_sizes(768, 6, 6, 8, 2048), "max_position_embeddings": 40},
    }

    max_position_embeddings: int = 128
    persona2id: dict[str, int] = None  # type: ignore[assignment]
    num_personas: int = 1
    use_speaker_id: bool = True
    contextual_persona: str = "randomized"
    kl_weight: float = 0.5
    use_alignment: bool = True
    alignment_rank: int | None = None
    alignment_gradient_share: float = 1.0
    persona_in_decoder: bool = False
    project_persona: bool = False
    copy_from_history: bool = False
    languages: list[str] | None = None
    steered_language: str | None = None
    steering_gain: float = 1.0
    habit_contrast: float | None = None
    registers: list[str] | None = None
    fluency: float | dict[str, float] = 0.0
    persona_gain: dict[str, float] | None = None
    best_of: int | None = None
    persona_spellings: dict[str, str] | None = None
    history_size: int = 1
    cleaning: list[str] | None = None
    is_encoder_decoder: bool = True
    bos_token_id: int | None = 1
    decoder_start_token_id: int = 1
    eos_token_id: int = 2

    def __post_init__(self, **kwargs: Any) -> None:
        self.persona2id = self.persona2id or {}
        self.num_personas = max(self.num_personas, max(self.persona2id.values(), default=0) + 1)
        super().__post_init__(**kwargs)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Each `generate` copies the config. Entry by entry, the personas take as long as ten tokens."""
        memo.update({id(flat): dict(flat) for flat in (self.persona2id, self.persona_spellings) if flat})
        memo[id(self)] = twin = copy(self)
        twin.__dict__ = deepcopy(self.__dict__, memo)
        return twin

    def check(self) -> None:
        super().check()
        if not 0 < self.alignment_gradient_share <= 1:
            raise ModelInputError(
                f"alignment_gradient_share is {self.alignment_gradient_share}, but must lie in (0, 1]."
            )
        if self.alignment_rank is not None and self.alignment_rank < 1:
            raise ModelInputError(f"alignment_rank is {self.alignment_rank}, but must be 1 or more.")

    def register_id(self, name: str | None) -> int:
        """None is the first register."""
        if not self.registers:
            raise ModelInputError(
                f"This model was trained without registers, so it cannot write a {name}. "
                "Use paradox-hinglish-large."
            )
        if name is not None and name not in self.registers:
            raise ModelInputError(f"register is {name!r}, but must be one of: {', '.join(self.registers)}.")
        return 0 if name is None else self.registers.index(name)

    def register_fluencies(self) -> dict[str, float]:
        if isinstance(self.fluency, dict):
            return self.fluency
        return dict.fromkeys(self.registers or (), self.fluency)

    def persona_id(self, name: str | None) -> int:
        """None, or "unknown" where no author is called so, is the unknown persona."""
        if name is not None and name in self.persona2id:
            return self.persona2id[name]
        if name in (None, "unknown"):
            return UNKNOWN_PERSONA
        some = ", ".join(map(repr, list(self.persona2id)[:5]))
        raise ModelInputError(
            f"This model has no persona {name!r}. Its {len(self.persona2id)} names are in config.persona2id"
            f"{f' ({some}, …)' if some else ''}. Ask for 'unknown' to write as nobody in particular."
        )
