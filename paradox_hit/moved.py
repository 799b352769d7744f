"""Keep the modules of release 0.1 importable from their old places. New code has no use for this.

It works on demand, unlike `modeling_hit.moved`, so that importing this package does not import torch.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old module, and the modules that now hold its names.
MOVED = {
    "corpora.authors": "corpora.loading",
    "corpora.grids": "corpora.tables",
    "corpora.histories": "corpora.splits",
    "corpora.limits": "corpora.lines",
    "corpora.named.lookup": "corpora.named.catalog",
    "corpora.named.sets": "corpora.named.catalog",
    "corpora.records": "corpora.tables",
    "corpora.spellings": "corpora.columns",
    "corpora.tasks": "corpora.loading",
    "corpora.values": "corpora.columns",
    "hindi_words": "languages.parts_of_speech",
    "publishing.checkpoints": "publishing.hub_folders",
    "publishing.spaces": "publishing.hub_folders",
    "reports.analysis_plots": "reports.plots",
    "reports.hindi_parts": "reports.tagged_texts",
    "reports.intervals": "reports.comparison",
    "reports.scores": "reports.comparison",
    "reports.sections": "reports.report",
    "reports.texts": "reports.tagged_texts",
    "reports.trivial_systems": "reports.comparison",
    "reports.variety": "reports.comparison",
    "tasks.generation": "generation",
    "tasks.generation.arguments": "generation.arguments",
    "tasks.generation.card": "generation.training",
    "tasks.generation.corpus": "generation.corpus",
    "tasks.generation.evaluation": "reports.generator_scores",
    "tasks.generation.examples": "generation.examples",
    "tasks.generation.likelihood": "generation.likelihood",
    "tasks.generation.loading": "generation.loading",
    "tasks.generation.mixing": "generation.examples",
    "tasks.generation.new_personas": "generation.new_personas",
    "tasks.generation.noise": "generation.examples",
    "tasks.generation.starting_point": "generation.training",
    "tasks.generation.synthesis": "generation.synthesis",
    "tasks.generation.synthesis_file": "generation.synthesis",
    "tasks.generation.training": "generation.training",
    "tasks.generation.training_texts": "generation.loading",
    "tasks.hit.analysis": "reports.analysis",
    "tasks.hit.arguments": "tasks.hit.hit_arguments",
    "tasks.hit.card": "tasks.hit.training",
    "tasks.hit.fill_mask": "tasks.hit.language_modeling",
    "tasks.hit.heads": "tasks.hit.model_setup",
    "tasks.hit.held_out": "tasks.hit.training corpora.same_text",
    "tasks.hit.linear_part": "tasks.hit.classification",
    "tasks.hit.scores": "tasks.hit.metrics",
    "tasks.hit.seq2seq": "tasks.hit.language_modeling",
    "tasks.hit.starting_point": "tasks.hit.model_setup",
    "tasks.hit.text_classification": "tasks.hit.classification",
    "tasks.hit.token_classification": "tasks.hit.classification",
    "tasks.language_tagger.card": "tasks.language_tagger.recipe",
    "tasks.language_tagger.lexicon": "tasks.language_tagger.teacher",
    "tasks.language_tagger.noise": "tasks.language_tagger.soft_labels",
    "tasks.language_tagger.romanize": "languages.scripts",
    "tasks.language_tagger.spelling": "languages.spelling",
    "tasks.language_tagger.student": "tasks.language_tagger.recipe",
    "tasks.language_tagger.tree_teacher": "tasks.language_tagger.teacher",
    "tasks.language_tagger.word_lists": "languages.word_lists",
    "training.overrides": "training.arguments",
    "training.progress": "training.task",
}


class MovedModules(MetaPathFinder, Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        return ModuleSpec(name, self, is_package=True) if package == __package__ and old in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        for new in MOVED[module.__name__.partition(".")[2]].split():
            names = vars(import_module(f"{__package__}.{new}")).items()
            vars(module).update((name, value) for name, value in names if name[0] != "_" or name == "__all__")


def names_from(new: str, *names: str) -> Callable[[str], object]:
    """A `__getattr__` for a module that is still there, but has lost `names` to the module `new`."""

    def moved_name(name: str) -> object:
        if name not in names:
            raise AttributeError(name)
        return getattr(import_module(f"{__package__}.{new}"), name)

    return moved_name
