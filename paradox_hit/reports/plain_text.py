"""A report's tables, for a terminal."""

import textwrap
from typing import TYPE_CHECKING

import regex

from paradox_hit.reports.sections import Table, format_cell

if TYPE_CHECKING:
    from paradox_hit.reports.report import Report

_MOST_ROWS = 20
_NOTE_WIDTH = 100
_CONTROLS = regex.compile(r"\p{Cc}")  # a line break or an escape code in a name would wreck the table


def render_text(report: "Report") -> str:
    tables = [_table(section) for section in report.sections if isinstance(section, Table)]
    heading = f"{report.title}\n{textwrap.fill(report.summary, _NOTE_WIDTH)}"
    return "\n\n".join([heading, *tables, report.signature])


def _table(table: Table) -> str:
    rows = [list(table.header)]
    for row in table.rows[:_MOST_ROWS]:
        values, intervals = zip(*map(format_cell, row), strict=True)
        rows.append([_CONTROLS.sub(" ", value) for value in values])
        if any(intervals):
            rows.append(list(intervals))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    ]
    if (more := len(table.rows) - _MOST_ROWS) > 0:
        lines.append(f"... and {more:,} more, in the JSON")
    finding, note = (textwrap.wrap(text, _NOTE_WIDTH) for text in (table.finding, table.note))
    return "\n".join([table.title, *finding, *lines, *note])
