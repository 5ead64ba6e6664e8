"""How a file is refused."""

from collections.abc import Iterable
from dataclasses import dataclass

MAX_PROBLEMS = 20


@dataclass(frozen=True)
class Problem:
    """One fault. `row` counts as a spreadsheet does; `file` is set for the files of a folder."""

    cause: str
    row: int | None = None
    column: str = ""
    value: str = ""
    file: str = ""

    def __str__(self) -> str:
        shown = self.value and f"“{self.value}”" not in self.cause
        parts = (
            self.file,
            f"row {self.row}" if self.row else "",
            f"column {quote(self.column)}" if self.column else "",
            f"value “{self.value}”" if shown else "",
        )
        place = ", ".join(filter(None, parts))
        if place and not self.file:
            place = place[0].upper() + place[1:]
        return f"{place}: {self.cause}" if place else self.cause


class BadFile(ValueError):
    """The file cannot be imported. `problems` holds its first faults."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = [Problem(entry) if isinstance(entry, str) else entry for entry in problems]
        super().__init__("\n".join(map(str, self.problems)))


class Problems:
    """Collects faults, and gives up once there are enough to act on."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, problem: Problem) -> None:
        self.found.append(problem)
        if len(self.found) >= MAX_PROBLEMS:
            self.refuse_if_any()

    def refuse_if_any(self) -> None:
        if self.found:
            raise BadFile(*self.found)


def excerpt(value: object) -> str:
    """The start of a value, safe to print on a terminal and to store."""
    text = "" if value is None else str(value)
    if isinstance(value, float):  # a spreadsheet's 9 arrives as 9.0
        text = text.removesuffix(".0")
    return printable(text[:60]) + ("…" if len(text) > 60 else "")


def printable(text: str) -> str:
    return "".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in text)


def quote(value: object) -> str:
    return f"“{excerpt(value)}”"


def listing(values: Iterable[object], most: int = 12) -> str:
    names = [excerpt(value) for value in values]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
