"""Every name that version 0.1.0 offered, in its manual, its examples or an `__init__`, is where it was."""

from importlib import import_module

import pytest

from paradox_hit.moved import MOVED

OFFERED = {
    "evaluate_metrics": "LanguageTagger register_bare_names",
    "modeling_hit": """HitConfig HitForConditionalGeneration HitForMaskedLM HitForSequenceClassification
        HitForTokenClassification HitModel HitTokenizer TaggedWord WordTagger""",
    "modeling_hit.attended": "attended",
    "modeling_hit.outer_attention": "outer_attention outer_attention_backend use_outer_attention_backend",
    "modeling_hit.outer_oracle": "naive_outer_attention",
    "modeling_hit.released": "released_checkpoint",
    "modeling_paradox": """PIPELINE_TASK UNKNOWN_PERSONA ParadoxConfig ParadoxForConditionalGeneration
        ParadoxPipeline Persona mixing_request train_tokenizer""",
    "paradox_hit.cli": "main",
    "paradox_hit.corpora": """NAMED_SETS Cleaner load_author_corpus load_task_data read_authored_texts
        read_table stream_lines text_key with_history without_held_out""",
    "paradox_hit.errors": "InputError exit_on_bad_input",
    "paradox_hit.publishing.releases": "release",
    "paradox_hit.reports": "Report cm_scores corpus_report emit generation_report",
    "paradox_hit.tasks.generation": """ParadoxArguments Synthesis learn_persona load_writer parse_arguments
        train_paradox""",
    "paradox_hit.tasks.hit": """HitArguments analyze_hit evaluate_hit explain_hit hit_task parse_arguments
        train_hit""",
    "paradox_hit.tasks.language_tagger.recipe": "TRAINING_DEFAULTS TaggerArguments train_language_tagger",
    "paradox_hit.training": "Task TrainingArguments TrainingResult train",
    # The code that is saved in that version's checkpoints imports these, where the package is installed.
    "modeling_hit.kernels.backends": "BACKENDS choose_backend",
    "modeling_hit.kernels.library": "fused_outer_attention",
}


@pytest.mark.parametrize("module", OFFERED)
def test_an_offered_name_imports_from_its_old_place(module):
    assert [name for name in OFFERED[module].split() if not hasattr(import_module(module), name)] == []


def test_saved_code_finds_the_compiled_step():
    pytest.importorskip("modeling_hit.kernels._outer_cpu")
    assert import_module("modeling_hit.kernels.step").CompiledStepper.serves


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("evaluate_metrics.mixing", "cmi"),
        ("evaluate_metrics.labels", "LabelScheme"),
        ("modeling_hit.pointer", "Pointer"),
        ("modeling_paradox.steering", "mixing_request"),
        ("modeling_paradox.persona_encoder", "ContextualPersona"),
        ("paradox_hit.commands.options", "parse_columns"),
        ("paradox_hit.corpora.tables", "read_table"),
        ("paradox_hit.hindi_words", "has_hindi_verb"),
        ("paradox_hit.tasks.generation.corpus", "SAMPLE_CORPUS"),
        ("paradox_hit.tasks.generation.training_texts", "load_hashes"),
    ],
)
def test_a_name_that_moved_imports_from_its_old_module(module, name):
    assert hasattr(import_module(module), name)


def test_every_old_module_leads_to_modules_that_exist():
    for old in MOVED:
        assert [name for name in vars(import_module(f"paradox_hit.{old}")) if name[0] != "_"]
