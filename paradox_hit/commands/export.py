"""Export a checkpoint, a metric or the demo as a self-contained Hub folder, or push it."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from paradox_hit.atomic import check_writable
from paradox_hit.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what", help="a checkpoint's folder, name or Hub id, a metric such as cm_bleu, or demo"
    )
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--output_dir", type=Path, help="a folder that is new or empty")
    where.add_argument("--push_to_hub", metavar="OWNER/NAME", help="needs `hf auth login` or HF_TOKEN")
    parser.add_argument("--private", action="store_true", help="if the repository is new, make it private")


def run(args: argparse.Namespace) -> None:
    if args.output_dir:
        _export_to_folder(args.what, args.output_dir)
        print(f"Exported to {args.output_dir}.")
        return
    from paradox_hit.publishing.hub_folders import export, push

    with TemporaryDirectory() as scratch:
        repo_type = export(args.what, Path(scratch), args.push_to_hub.rpartition("/")[2])
        print(f"Pushed to {push(Path(scratch), args.push_to_hub, repo_type, args.private)}")


def _export_to_folder(what: str, output_dir: Path) -> None:
    target = output_dir.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{output_dir} is not an empty folder. Choose another --output_dir.")
    check_writable(output_dir, folder=True)
    from paradox_hit.publishing.hub_folders import export

    # A new folder appears whole. One that exists is filled and not replaced: it may be the working
    # directory or a mount point, and its parent may be read-only.
    exists = target.is_dir()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=target if exists else target.parent) as scratch:
        folder = Path(scratch, "folder")
        export(what, folder, target.name)
        if not exists:
            folder.rename(target)
            return
        for entry in list(folder.iterdir()):
            entry.rename(target / entry.name)
