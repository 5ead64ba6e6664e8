"""The report as plain text."""

import re
import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from annotate.reporting.blocks import Cell, Exhibit, Table
from annotate.reporting.document import Document

WIDTH = 100
NARROWEST_HEADING = 12
NO_RATINGS = "No person has rated an item yet, so there are no figures. Import ratings or invite raters."
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # a terminal would obey these in users' text


def as_text(document: Document, heading: str, subheading: str) -> str:
    return _CONTROLS.sub(" ", "\n\n".join(_paragraphs(document, heading, subheading))) + "\n"


def _paragraphs(document: Document, heading: str, subheading: str) -> Iterator[str]:
    yield f"{_underlined(heading, '=')}\n{subheading}"
    yield "   ".join(f"{name}: {count}" for name, count in document.counts.items())
    yield from map(_wrapped, document.notices)
    if not document.sections:
        yield NO_RATINGS
        return
    for title, findings in document.summary.items():
        yield "\n".join([title, *(_wrapped(finding.text, "  - ") for finding in findings)])
    for section in document.sections:
        yield f"{_underlined(section.title, '=')}\n{_wrapped(section.lead)}"
        yield from map(_exhibit, section.exhibits)
    yield _underlined("Further tables", "=")
    for section in document.sections:
        yield from (_exhibit(exhibit) for fold in section.folds for exhibit in fold.exhibits)
    yield f"{_underlined('Methods', '=')}\n{_wrapped(document.methods)}"


def _exhibit(exhibit: Exhibit) -> str:
    table = _table(exhibit.table) if exhibit.table else []
    return "\n".join(filter(None, [_underlined(exhibit.title, "-"), _wrapped(exhibit.explanation), *table]))


def _table(table: Table) -> list[str]:
    body = [[_cell(table, cell) for cell in row] for row in table.rows]
    widths = [
        max(min(len(name), NARROWEST_HEADING), *map(len, [*name.split(), *texts]))
        for name, *texts in zip(table.columns, *body, strict=True)
    ]
    wrapped = [textwrap.wrap(name, width)[::-1] for name, width in zip(table.columns, widths, strict=True)]
    head = list(zip_longest(*wrapped, fillvalue=""))[::-1]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (*head, *body)]
    return lines + [_wrapped(reason, f"[{number}] ") for reason, number in table.footnotes.items()]


def _cell(table: Table, cell: Cell) -> str:
    parts = [cell.text, cell.aside and f"({cell.aside})", cell.reasons and f"[{table.marks(cell)}]"]
    return " ".join(" ".join(str(part) for part in parts if part).split())


def _wrapped(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=bullet, subsequent_indent=" " * len(bullet), break_on_hyphens=False
    )


def _underlined(title: str, line: str) -> str:
    return f"{title}\n{line * min(len(title), WIDTH)}"
