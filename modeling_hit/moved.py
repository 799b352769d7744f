"""Keep the modules of release 0.1 importable from their old places. New code has no use for this."""

import sys
from importlib import import_module


def keep_old_modules(package: str, **merged: str) -> None:
    """Each keyword is a module of `package`, and its value lists the old modules whose names it now holds."""
    for new, old_names in merged.items():
        module = import_module(f"{package}.{new}")
        for old in old_names.split():
            sys.modules[f"{package}.{old}"] = module
            setattr(sys.modules[package], old, module)
