"""Export a checkpoint, a metric or the demo as a self-contained Hub folder, or push it."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from paradox_hit.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", help="a checkpoint's folder or name, a metric such as cm_bleu, or demo")
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--output_dir", type=Path, help="a folder that is new or empty")
    where.add_argument("--push_to_hub", metavar="OWNER/NAME", help="needs `hf auth login` or HF_TOKEN")
    parser.add_argument("--private", action="store_true", help="if the repository is new, make it private")


def run(args: argparse.Namespace) -> None:
    target = args.output_dir and args.output_dir.resolve()
    if target and target.exists() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{args.output_dir} is not an empty folder. Choose another --output_dir.")
    if target:
        target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=target and target.parent) as scratch:
        folder = Path(scratch, "folder")
        repo_type = _export(args.what, folder)
        if target:
            folder.replace(target)
            print(f"Exported to {args.output_dir}.")
        else:
            print(f"Pushed to {_push(folder, args.push_to_hub, repo_type, args.private)}")


def _export(what: str, folder: Path) -> str:
    """Returns the kind of repository that the folder is for."""
    from evaluate_metrics.bare_names import METRIC_NAMES
    from paradox_hit.publishing.checkpoints import export_checkpoint
    from paradox_hit.publishing.spaces import export_demo, export_metric

    if what == "demo":
        export_demo(folder)
    elif what in METRIC_NAMES:
        export_metric(what, folder)
    else:
        export_checkpoint(what, folder)
        return "model"
    return "space"


def _push(folder: Path, name: str, repo_type: str, private: bool) -> str:
    from huggingface_hub import HfApi
    from huggingface_hub.errors import HTTPError  # of httpx or httpx2, whichever this version uses

    hub, sdk = HfApi(), "gradio" if repo_type == "space" else None
    try:
        url = hub.create_repo(
            name, repo_type=repo_type, space_sdk=sdk, private=private or None, exist_ok=True
        )
        hub.upload_folder(repo_id=url.repo_id, repo_type=repo_type, folder_path=folder)
    except HTTPError as error:
        raise InputError(f"The push to {hub.endpoint} failed: {error}") from error
    return str(url)
