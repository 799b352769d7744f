"""Fetch a public file from its pinned address, once."""

import csv
import hashlib
import logging
import os
from functools import cache
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from tqdm import tqdm

from paradox_hit.atomic import atomic_file
from paradox_hit.errors import InputError

logger = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 16
_LARGEST_BYTES = 50_000_000  # several times the largest pinned file


@cache
def pinned_files() -> dict[str, dict[str, str]]:
    """The repository, commit, path and checksum of each public file, by owner/repository/path."""
    with Path(__file__).with_name("sources.tsv").open(encoding="utf-8", newline="") as table:
        return {f"{row['repo']}/{row['path']}": row for row in csv.DictReader(table, delimiter="\t")}


def fetch(name: str, copy_may_differ: bool = False) -> Path:
    """The local path of the public file owner/repository/path.

    `copy_may_differ` is for callers that check the rows of a user's own copy, whatever its checksum.
    """
    pin = pinned_files()[name]
    address = f"{HOST}/{pin['repo']}/{pin['commit']}/{quote(pin['path'])}"
    if folder := os.environ.get("PARADOX_HIT_DATA"):
        path = Path(folder).expanduser() / name
        if not path.is_file():
            raise InputError(f"{path}: no such file. Save {address} there, or unset PARADOX_HIT_DATA.")
        if not copy_may_differ and _sha256(path) != pin["sha256"]:
            logger.warning("%s differs from %s, so its splits may not be the published ones.", path, address)
        return path
    import datasets  # slow, and most commands fetch nothing

    path = Path(datasets.config.HF_DATASETS_CACHE) / "paradox-hit" / pin["sha256"] / Path(name).name
    if not path.is_file() or _sha256(path) != pin["sha256"]:
        remedy = f"Try again, or save it as FOLDER/{name} and set PARADOX_HIT_DATA=FOLDER."
        with atomic_file(path) as scratch:
            try:
                _download(address, scratch, path.name)
            except (OSError, HTTPException) as error:
                raise InputError(f"{address}: the download failed ({error}). {remedy}") from error
            if _sha256(scratch) != pin["sha256"]:
                raise InputError(
                    f"{address}: the download does not have the sha256 {pin['sha256']}. {remedy}"
                )
    return path


def _download(address: str, path: Path, label: str) -> None:
    with (
        urlopen(address, timeout=_TIMEOUT_SECONDS) as response,
        path.open("wb") as file,
        tqdm(desc=label, total=response.length, unit="B", unit_scale=True, disable=None) as progress,
    ):
        while file.tell() < _LARGEST_BYTES and (chunk := response.read(_CHUNK_BYTES)):
            progress.update(file.write(chunk))
        if response.length:  # read(size) returns nothing, and raises nothing, when the connection drops
            raise ConnectionError(f"it was cut off with {response.length:,} bytes to come")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
