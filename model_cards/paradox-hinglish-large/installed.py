"""The installed classes. `save_pretrained` writes a folder that needs no package."""

from modeling_paradox import (  # noqa: F401
    ParadoxConfig,
    ParadoxForConditionalGeneration,
    ParadoxPipeline,
)
