"""What every reader returns, and how the header is found under a title."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from annotate.formats.reading import limits
from annotate.formats.reading.problems import BadFile

HEADER_SEARCH_ROWS = 50

Row = tuple[int, Sequence[Any]]  # its number in the file, and its cells
Recogniser = Callable[[str], int]  # how strongly a cell suggests that its row is the header


@dataclass
class Table:
    """`rows()` reads the rows under the header afresh, leaving out empty ones."""

    headers: list[str]
    rows: Callable[[], Iterator[Row]]
    progress: Callable[[int], float]  # the share of the file that is read, at a row number
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Header:
    number: int
    names: list[str]
    strength: tuple[int, int]


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip()) or cell != cell  # the last is NaN


def find_header(rows: Iterable[Row], recognise: Recogniser) -> Header | None:
    """The first of the rows near the top that names the most known columns; failing that, the widest."""
    best = None
    for number, cells in islice(rows, HEADER_SEARCH_ROWS):
        names = [_header_name(cell) for cell in cells[: limits.COLUMNS + 1]]
        known = sum(recognise(name) for name in set(names) if 0 < len(name) <= limits.NAME_CHARACTERS)
        width = sum(map(bool, names))
        # A lone cell over wider rows is a title, even where it reads "Items" or "ID".
        strength = (known if width > 1 else 0, width)
        if best is None or strength > best.strength:
            best = Header(number, names, strength)
    return best


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if not all(map(is_blank, row[1])))


def under(header: Header, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows below a header, without the copies of it that joining files leaves behind."""
    for row in filled(rows):
        if row[0] > header.number and row[1] != header.names:
            yield row


def empty_file() -> BadFile:
    return BadFile("The file is empty. It needs a header, and a row for each item or rating.")


def _header_name(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell).strip()
