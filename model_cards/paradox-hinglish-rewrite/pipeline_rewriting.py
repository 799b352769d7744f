"""The `rewriting` pipeline. It needs paradox-hit, which has the word lists and the other models."""

from paradox_hit.generation.rewriting import RewritingPipeline  # noqa: F401
