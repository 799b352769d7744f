"""HIT's settings."""

from modeling_hit.configuration_fame import FameConfig
from modeling_hit.errors import ModelInputError


class HitConfig(FameConfig):
    """BART's names give the sizes of the word encoder, and of the decoder where there is one. The others:

    Args:
        max_position_embeddings: The words in one window. Longer texts are read through overlapping windows.
        use_characters: False leaves the word embeddings alone.
        character_vocab_size: The tokenizer's `character_vocab_size`.
        word_embedding_dim: A width under `d_model` makes a large vocabulary cheap. None means `d_model`.
        character_neighbours: How many characters on each side are mixed into a character's embedding.
        word_neighbours: The same for words. The paper has neither.
        word_dropout: The share of words that training shows as unknown, so that their characters must tell.
        tfidf_size: The tokenizer's `tfidf_size`, for sequence classification. 0 leaves TF-IDF out.
        tfidf_scale: The factor of the TF-IDF features. They are small, and would learn slowly without it.
        use_crf: Put a conditional random field over the token classifier.
        linear_share: A classifier's logits blend its network's scores with this share of a linear model's:
            on TF-IDF for texts, on n-grams for words. At 0, TF-IDF scores are added, as in the paper.
        ngram_size: The number of features of a token classifier's linear model. 0 leaves it out.
        match_labels: The sequence classifier compares a text with a label, for zero-shot classification.
        use_copying: Let the decoder point at words of the source.
        copy_token_ids: The tokens that the decoder writes for the source's first, second, ... unknown word.
        embed_copy_tokens: The encoder reads those tokens too, so the decoder sees which ones it has copied.
    """

    model_type = "hit"
    presets = {
        "default": {},
        "paper": {
            "character_dim": 128,
            "character_attention_heads": 8,
            "character_ffn_dim": 512,
            "encoder_attention_heads": 8,
            "encoder_ffn_dim": 512,
            "decoder_attention_heads": 8,
            "decoder_ffn_dim": 512,
            "max_position_embeddings": 40,
            "character_neighbours": 0,
            "word_neighbours": 0,
            "word_dropout": 0.0,
            "dropout": 0.2,
            "pre_norm": False,
            "position_encoding": "sinusoidal",
        },
    }

    d_model: int = 128
    encoder_layers: int = 2
    encoder_attention_heads: int = 4
    encoder_ffn_dim: int = 256
    decoder_layers: int = 2
    decoder_attention_heads: int = 4
    decoder_ffn_dim: int = 256
    max_position_embeddings: int = 64
    pre_norm: bool = True
    position_encoding: str = "rotary"
    use_characters: bool = True
    character_vocab_size: int = 512
    character_dim: int = 64
    character_layers: int = 2
    character_attention_heads: int = 4
    character_ffn_dim: int = 128
    character_neighbours: int = 2
    word_embedding_dim: int | None = None
    word_neighbours: int = 1
    word_dropout: float = 0.2
    tfidf_size: int = 0
    tfidf_scale: float = 10.0
    use_crf: bool = False
    linear_share: float = 0.0
    ngram_size: int = 0
    match_labels: bool = False
    use_copying: bool = False
    copy_token_ids: list[int] | None = None
    embed_copy_tokens: bool = False
    tie_word_embeddings: bool = True
    unk_token_id: int = 1
    bos_token_id: int | None = 2
    eos_token_id: int | None = 3
    mask_token_id: int = 4
    decoder_start_token_id: int | None = 2

    def check(self) -> None:
        super().check()
        heads = self.character_attention_heads
        if heads < 1 or self.character_dim % (heads * (2 if self.position_encoding == "rotary" else 1)):
            raise ModelInputError(
                f"character_dim ({self.character_dim}) must be a multiple of character_attention_heads "
                f"({heads}), and an even one for rotary positions."
            )
        for name in ("word_dropout", "linear_share"):
            if not 0 <= (share := getattr(self, name)) <= 1:
                raise ModelInputError(f"{name} is {share}, but must be from 0 to 1.")
        if self.copy_token_ids and not self.use_copying:
            raise ModelInputError("Unknown words cannot be copied with use_copying off.")
        least = {
            "max_position_embeddings": 1,
            "character_neighbours": 0,
            "word_neighbours": 0,
            "tfidf_size": 0,
            "ngram_size": 0,
        }
        for name, bound in least.items():
            if (value := getattr(self, name)) < bound:
                raise ModelInputError(f"{name} is {value}, but must be {bound} or more.")
