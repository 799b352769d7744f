"""Export a checkpoint, a metric or the demo as a self-contained folder, or push it to the Hub."""

import argparse
from importlib.util import find_spec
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
    parser.add_argument(
        "--format",
        choices=["hub", "onnx"],
        default="hub",
        help="onnx writes a HIT classifier or tagger that runs without torch (default: %(default)s)",
    )
    parser.add_argument("--int8", action="store_true", help="with --format onnx: a quarter of the size")


def run(args: argparse.Namespace) -> None:
    if args.int8 and args.format != "onnx":
        raise InputError("--int8 needs --format onnx.")
    if args.format == "onnx" and not all(map(find_spec, ("onnx", "onnxruntime"))):
        raise InputError("--format onnx needs the onnx extra. Run: pip install 'paradox-hit[onnx]'")
    if args.output_dir:
        _export_to_folder(args, args.output_dir)
        print(f"Exported to {args.output_dir}.")
        return
    from paradox_hit.publishing.hub_folders import push

    with TemporaryDirectory() as scratch:
        repo_type = _export(args, Path(scratch), args.push_to_hub.rpartition("/")[2])
        print(f"Pushed to {push(Path(scratch), args.push_to_hub, repo_type, args.private)}")


def _export(args: argparse.Namespace, folder: Path, repo_name: str) -> str:
    """Returns the type of repository that the folder is for."""
    if args.format == "onnx":
        from paradox_hit.serving.onnx_export import export_onnx

        export_onnx(args.what, folder, args.int8)
        return "model"
    from paradox_hit.publishing.hub_folders import export

    return export(args.what, folder, repo_name)


def _export_to_folder(args: argparse.Namespace, output_dir: Path) -> None:
    target = output_dir.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{output_dir} is not an empty folder. Choose another --output_dir.")
    check_writable(output_dir, folder=True)
    # A new folder appears whole. One that exists is filled and not replaced: it may be the working
    # directory or a mount point, and its parent may be read-only.
    exists = target.is_dir()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=target if exists else target.parent) as scratch:
        folder = Path(scratch, "folder")
        _export(args, folder, target.name)
        if not exists:
            folder.rename(target)
            return
        for entry in list(folder.iterdir()):
            entry.rename(target / entry.name)
