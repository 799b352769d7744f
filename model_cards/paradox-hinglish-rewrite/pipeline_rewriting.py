"""The `rewriting` pipeline. It needs the package paradox-hit."""

from paradox_hit.generation.rewriting import RewritingPipeline  # noqa: F401
