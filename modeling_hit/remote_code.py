"""Save a class's source beside its checkpoint, so that it loads where this project is not installed."""

import inspect
import re
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

_OWN_IMPORT = re.compile(r"^(\s*from )(?:modeling_hit|modeling_paradox)?\.(\w+)(?= import )", re.MULTILINE)


def export_source(file: Path, folder: Path) -> None:
    """Copy `file` and the flat modules that it imports into `folder`, with their imports made relative."""
    homes = [file.parent, Path(__file__).parent]
    sources, waiting = {}, [file]

    def make_relative(statement: re.Match[str]) -> str:
        candidates = (home / f"{statement[2]}.py" for home in homes)
        if (module := next(filter(Path.is_file, candidates), None)) is None:
            return statement[0]  # the compiled kernels, which stay an optional import
        waiting.append(module)
        return f"{statement[1]}.{statement[2]}"

    while waiting:
        module = waiting.pop()
        if module.name not in sources:
            sources[module.name] = _OWN_IMPORT.sub(make_relative, module.read_text(encoding="utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in sources.items():
        (folder / name).write_text(source, encoding="utf-8")


class SavesItsCode:
    """For models and tokenizers. The file of the class that sets `auto_classes` is saved, with its imports.

    The stock mechanism follows only relative imports, and FAME lives in another package than PARADOX.
    """

    auto_classes: ClassVar[dict[str, Any]]  # the whole `auto_map`

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Do nothing: `save_code` takes the place of the stock mechanism."""

    def save_code(self, folder: str | PathLike[str]) -> None:
        owner = next(cls for cls in type(self).__mro__ if "auto_classes" in vars(cls))
        export_source(Path(inspect.getfile(owner)), Path(folder))

    def _get_files_timestamps(self, working_dir: str | PathLike[str]) -> dict[str, float]:
        # `save_pretrained(push_to_hub=True)` uploads what is missing here. Code and card are written before.
        files = (file for file in Path(working_dir).iterdir() if file.suffix not in (".py", ".md"))
        return {file.name: file.stat().st_mtime for file in files}
