"""Keep the modules of release 0.1 importable from their old places. New code has no use for this."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


def keep_old_modules(package: str, **merged: str) -> None:
    """Each keyword is a module of `package`, and its value lists the old modules whose names it now holds."""
    moves = {f"{package}.{old}": f"{package}.{new}" for new, olds in merged.items() for old in olds.split()}
    sys.meta_path.append(_OldNames(moves))
    for old, new in moves.items():
        if new in sys.modules:  # the others may be slow to import, and wait until they are asked for
            import_module(old)


class _OldNames(MetaPathFinder, Loader):
    def __init__(self, moves: dict[str, str]) -> None:
        self.moves = moves

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.moves else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self.moves[module.__name__])
