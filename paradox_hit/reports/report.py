"""A report and its three forms."""

import copy
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paradox_hit.atomic import atomic_file
from paradox_hit.errors import InputError
from paradox_hit.reports.plain_text import render_text
from paradox_hit.reports.sections import Section


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    signature: str
    languages: Sequence[str]  # the most frequent first
    sections: Sequence[Section]
    results: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """Plain values that JSON can hold. What is undefined is None, never NaN."""
        return {**copy.deepcopy(self.results), "signature": self.signature}

    def to_text(self) -> str:
        return render_text(self)

    def to_html(self) -> str:
        """One page that needs no other file, no script and no network."""
        from paradox_hit.reports.page import render_page  # matplotlib is slow to import

        return render_page(self)


def emit(report: Report, as_json: bool = False, html: str | Path | None = None) -> None:
    """Print the report, and write its page if `html` is a path."""
    # Printed first, so that a bad path does not cost the results.
    print(
        json.dumps(report.to_dict(), indent=2, allow_nan=False) if as_json else report.to_text(), flush=True
    )
    if html is None:
        return
    if Path(html).is_dir():
        raise InputError(f"{html} is a folder. Give the page a file name, such as report.html.")
    with atomic_file(html) as scratch:
        scratch.write_text(report.to_html(), encoding="utf-8")
