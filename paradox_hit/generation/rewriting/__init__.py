"""Write a text again as Hinglish, and keep its meaning. Importing this package registers its pipeline."""

from transformers import AutoModelForSeq2SeqLM
from transformers.pipelines import PIPELINE_REGISTRY

from paradox_hit.generation.rewriting.pipeline import REWRITING_TASK, RewritingPipeline
from paradox_hit.generation.rewriting.rewriter import Rewrite, Rewriter, RewrittenWord

__all__ = ["Rewrite", "Rewriter", "RewritingPipeline", "RewrittenWord"]

PIPELINE_REGISTRY.register_pipeline(REWRITING_TASK, RewritingPipeline, AutoModelForSeq2SeqLM, type="text")
