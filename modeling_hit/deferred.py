"""Import one of our modules as soon as a slow library has been imported by someone else."""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from importlib import import_module
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


def import_after(library: str, module: str) -> None:
    if sys.modules.get(library):
        import_module(module)
    else:
        sys.meta_path.insert(0, _Watcher(library, module))


class _Watcher(MetaPathFinder):
    """Finds no module itself, but sees the imports of the library and of our package begin and end.

    Often it is one of our modules that imports the library. That one must finish first, since `module` may
    need its names.
    """

    def __init__(self, library: str, module: str) -> None:
        self.library, self.module = library, module
        self.unfinished, self.is_done = 0, False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self.is_done or not (name == self.library or name.startswith(f"{__package__}.")):
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            spec.loader = loader = copy(spec.loader)  # other modules may share it
            loader.exec_module = partial(self._execute, loader.exec_module)  # type: ignore[method-assign]
        return spec

    def _execute(self, execute: Callable[[ModuleType], None], module: ModuleType) -> None:
        self.unfinished += 1
        try:
            execute(module)
        finally:
            self.unfinished -= 1
        if not (self.is_done or self.unfinished) and sys.modules.get(self.library):
            self.is_done = True
            import_module(self.module)
