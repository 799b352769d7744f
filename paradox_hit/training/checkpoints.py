"""A run's folder: resumable checkpoints while it lasts, the model when it has ended. Each appears whole."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

from accelerate import Accelerator
from safetensors import SafetensorError

from modeling_hit.words import OLD_RULES
from paradox_hit.atomic import check_writable
from paradox_hit.errors import InputError
from paradox_hit.training.arguments import TrainingArguments
from paradox_hit.training.task import Task, TrainingResult

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2  # of run.json; format 1 differs only in that its data was read by `OLD_RULES`
_RECORD_FORMAT_VERSION = 1  # of training.json
_FREE_TO_CHANGE = {"output_dir", "overwrite_output_dir", "save_steps", "report_to", "device"}
_NOT_SETTINGS = {
    "transformers_version",
    "_name_or_path",
    "auto_map",
    "custom_pipelines",
    "architectures",
    "dtype",
}


def refuse_to_overwrite(args: TrainingArguments) -> None:
    """Tasks call this before they read their data, so that the refusal is quick."""
    folder = Path(args.output_dir)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder as output_dir.")
    check_writable(folder, folder=True)
    taken = [name for name in ("config.json", "model.safetensors", "README.md") if (folder / name).exists()]
    if taken and not args.overwrite_output_dir and not _last_checkpoint(folder):
        what = "a finished model" if "config.json" in taken else f"a {taken[0]}"
        raise InputError(
            f"{folder} holds {what}. Choose another --output_dir, or pass --overwrite_output_dir."
        )


def unfinished_settings(args: TrainingArguments) -> dict[str, Any] | None:
    """The settings of the run that `args` would resume, if there is one."""
    return _unfinished_run(args).get("settings")


def unfinished_start(args: TrainingArguments) -> dict[str, Any] | None:
    """The `Task.start` of the run that `args` would resume, if there is one and it kept any."""
    return _unfinished_run(args).get("start")


@contextmanager
def reading_rules_of(args: TrainingArguments) -> Iterator[None]:
    """Inside this block, files and words are read as they were when the run in `args.output_dir` began."""
    previous = OLD_RULES.set(_unfinished_run(args).get("format_version") == 1)
    try:
        yield
    finally:
        OLD_RULES.reset(previous)


def _unfinished_run(args: TrainingArguments) -> dict[str, Any]:
    if (last := _last_checkpoint(Path(args.output_dir))) and not args.overwrite_output_dir:
        with suppress(OSError, json.JSONDecodeError):  # resuming reports the damage
            return json.loads((last / "run.json").read_text(encoding="utf-8"))
    return {}


class RunFolder:
    """The checkpoints in `output_dir`. A run resumes only with the same settings and data."""

    def __init__(self, task: Task, args: TrainingArguments, accelerator: Accelerator) -> None:
        refuse_to_overwrite(args)
        self.task, self.args, self.accelerator = task, args, accelerator
        self.folder = Path(args.output_dir)
        self.checkpoints = self.folder / "checkpoints"
        config = json.loads(task.model.config.to_json_string(use_diff=False))
        self.settings = {
            **{name: value for name, value in config.items() if name not in _NOT_SETTINGS},
            **{name: value for name, value in asdict(args).items() if name not in _FREE_TO_CHANGE},
            "processes": accelerator.num_processes,
            "data": _digest(task.examples),
        }
        if task.unmeasured is not None:
            self.settings["texts"] = _digest(task.unmeasured)

    def resume(self) -> None:
        """Load the last checkpoint, if there is one and the run is not to start anew."""
        if self.args.overwrite_output_dir and self.accelerator.is_main_process:
            shutil.rmtree(self.checkpoints, ignore_errors=True)
        self.accelerator.wait_for_everyone()
        last = _last_checkpoint(self.folder)
        if last is None:
            return
        remedy = "Pass --overwrite_output_dir to start anew, or choose another --output_dir."
        try:
            run = json.loads((last / "run.json").read_text(encoding="utf-8"))
            if run["format_version"] > FORMAT_VERSION:
                raise InputError(f"{last} was written by a newer paradox-hit. Upgrade to resume it.")
            if changed := self._changed(run["settings"]):
                raise InputError(
                    f"{self.folder} holds an unfinished run with other {', '.join(changed)}. {remedy}"
                )
            self.accelerator.load_state(str(last))
        except (
            OSError,
            RuntimeError,
            EOFError,
            json.JSONDecodeError,
            SafetensorError,
            UnpicklingError,
        ) as error:
            raise InputError(f"The checkpoint {last} is damaged ({error}). {remedy}") from error

    def _changed(self, stored: dict[str, Any]) -> list[str]:
        changed = [name for name, value in stored.items() if self.settings.get(name) != value]
        if "texts" not in self.settings or "data" not in changed:
            return changed
        if changed == ["data"] and "texts" not in stored:
            logger.warning(
                "%s began with another language tagger or other texts. Its record cannot tell which, so it "
                "goes on with these.",
                self.folder,
            )
        return ["data" if name == "texts" else name for name in changed if name != "data"]

    def save_checkpoint(self, step: int) -> None:
        scratch = self.checkpoints / "partial"
        try:
            self.accelerator.save_state(str(scratch))
        except (RuntimeError, SafetensorError) as error:  # how torch and safetensors report a full disk
            raise OSError(f"Could not write {scratch} ({error}). Free some space and run again.") from error
        self.accelerator.wait_for_everyone()
        if self.accelerator.is_main_process:
            version = 1 if OLD_RULES.get() else FORMAT_VERSION
            run = {"format_version": version, "settings": self.settings, "start": self.task.start}
            _write_json(scratch / "run.json", run)
            older = list(self.checkpoints.glob("step-*"))
            scratch.rename(self.checkpoints / f"step-{step:09d}")
            for checkpoint in older:
                shutil.rmtree(checkpoint)
        self.accelerator.wait_for_everyone()

    def save_model(self, result: TrainingResult) -> None:
        """The last checkpoint goes only when the model stands, so a kill in between loses nothing."""
        if self.accelerator.is_main_process:
            scratch = self.checkpoints / "model"
            shutil.rmtree(scratch, ignore_errors=True)
            self.task.model.save_pretrained(scratch)
            if self.task.tokenizer is not None:
                self.task.tokenizer.save_pretrained(scratch)
            if self.task.save_more:
                self.task.save_more(scratch)
            if self.task.card:
                (scratch / "README.md").write_text(self.task.card(result), encoding="utf-8")
            arguments = {
                name: value for name, value in asdict(self.args).items() if name not in _FREE_TO_CHANGE
            }
            record = {"format_version": _RECORD_FORMAT_VERSION, "arguments": arguments, **asdict(result)}
            _write_json(scratch / "training.json", record)
            (self.folder / "config.json").unlink(missing_ok=True)  # a mix of two models must not load
            for file in sorted(scratch.iterdir(), key=lambda file: file.name == "config.json"):
                shutil.copymode(scratch / "config.json", file)  # safetensors makes its files private
                file.replace(self.folder / file.name)
            shutil.rmtree(self.checkpoints.replace(self.folder / ".checkpoints"))
        self.accelerator.wait_for_everyone()


def _digest(examples: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(repr(example).encode())
    return digest.hexdigest()


def _last_checkpoint(folder: Path) -> Path | None:
    return max(folder.glob("checkpoints/step-*"), default=None)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
