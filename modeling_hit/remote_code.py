"""Save a class's source beside its checkpoint, so that `trust_remote_code=True` works without this project.

transformers' own mechanism copies only the files that relative imports reach, and PARADOX imports FAME from
another package. This module replaces that mechanism, and is the only one that depends on how it works.
"""

import ast
import inspect
from os import PathLike
from pathlib import Path
from typing import ClassVar

_PACKAGES = ("modeling_hit", "modeling_paradox")


def export_source(file: Path, folder: Path) -> None:
    """Copy `file` and the modules of ours that it imports into `folder`, with those imports made relative."""
    homes = [file.parent, Path(__file__).parent]
    sources, waiting = {}, [file]
    while waiting:
        if (module := waiting.pop()).name not in sources:
            sources[module.name], imported = _with_relative_imports(module.read_text(encoding="utf-8"), homes)
            waiting += imported
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        (folder / name).write_text(source, encoding="utf-8")


def _with_relative_imports(source: str, homes: list[Path]) -> tuple[str, list[Path]]:
    """The new source, and the files in `homes` that it imports. Imports of the kernels stay absolute."""
    lines, imported = source.split("\n"), []
    for statement in ast.walk(ast.parse(source)):
        if not isinstance(statement, ast.ImportFrom) or not statement.module:
            continue
        package, _, name = statement.module.rpartition(".")
        if statement.level or package in _PACKAGES:  # a checkpoint's own copy is relative already
            files = [file for home in homes if (file := home / f"{name}.py").is_file()]
            imported += files[:1]
            if files and not statement.level:
                lines[statement.lineno - 1] = lines[statement.lineno - 1].replace(package, "", 1)
    return "\n".join(lines), imported


class SavesItsCode:
    """A mixin for models and tokenizers. It saves the file of the class that sets `auto_classes`."""

    auto_classes: ClassVar[dict]  # the whole `auto_map` of the saved config

    @classmethod
    def register_for_auto_class(cls, auto_class: str | type | None = None) -> None:
        """Do nothing. Loading remote code calls this, and it would switch the stock mechanism on."""

    def save_code(self, folder: str | PathLike[str]) -> None:
        owner = next(cls for cls in type(self).__mro__ if "auto_classes" in vars(cls))
        export_source(Path(inspect.getfile(owner)), Path(folder))

    def _get_files_timestamps(self, working_dir: str | PathLike[str]) -> dict[str, float]:
        # `save_pretrained(push_to_hub=True)` calls this private method first, and then uploads only the files
        # that are new or changed. The code and the card are written before that, so they must count as new.
        files = (file for file in Path(working_dir).iterdir() if file.suffix not in (".py", ".md"))
        return {file.name: file.stat().st_mtime for file in files}
