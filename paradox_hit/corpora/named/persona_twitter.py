"""The PARADOX authors' tweets, split by fixed lists of row ids."""

import json
import re
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path

import regex

from paradox_hit.corpora.cleaning import Cleaner
from paradox_hit.corpora.columns import Columns
from paradox_hit.corpora.named.downloads import fetch
from paradox_hit.corpora.sources import read_rows
from paradox_hit.corpora.splits import Splits
from paradox_hit.errors import InputError


class _BenchmarkCleaner(Cleaner):
    """The patterns that the set's scores were measured with. They cut a hashtag at its first vowel sign."""

    _removals = Cleaner._removals | {
        "urls": re.compile(r"(?:https?://|www\.)\S+"),
        "mentions": re.compile(r"@\w+"),
        "hashtags": re.compile(r"#\w+"),
        "emoji": regex.compile(r"[\p{Extended_Pictographic}\u2600-\u27bf\U0001f000-\U0001faff]"),
    }


def read(cleaner: Cleaner | None) -> Splits:
    path = fetch("victor7246/PARADOX/data/twitter_data.csv", copy_may_differ=True)
    clean = _BenchmarkCleaner(**asdict(cleaner)) if cleaner else str
    rows = read_rows(path, Columns(["id", "author", "time", "text"]), keep_empty=True)
    tweets = {row.values["id"]: row.values for row in rows}
    splits: Splits = {}
    for name, ids in _row_ids().items():
        if missing := [row_id for row_id in ids if row_id not in tweets]:
            raise InputError(f"{path}: the row with id {missing[0]} is missing. Use the published file.")
        records = [{**tweets[row_id], "text": clean(tweets[row_id]["text"])} for row_id in ids]
        splits[name] = sorted(records, key=lambda tweet: (tweet["author"], tweet["time"], int(tweet["id"])))
    return splits


def _row_ids() -> dict[str, list[str]]:
    """Each list is stored as the gaps between its sorted ids, most of which are one digit long."""
    gaps = json.loads(Path(__file__).with_name("persona_twitter_id_gaps.json").read_text("utf-8"))
    return {name: [str(row_id) for row_id in accumulate(steps)] for name, steps in gaps.items()}
