"""Everything that a file holds, checked against itself and gathered by item."""

import marshal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from annotate.formats.layouts.cells import rater_key, same_text
from annotate.formats.layouts.checks import column_option
from annotate.formats.layouts.plan import MODEL, Role
from annotate.formats.layouts.reading import Part, Reading, faults_in
from annotate.formats.layouts.records import Facts, Rating, Record, RecordReader
from annotate.formats.layouts.repeats import Repeats, Slot
from annotate.formats.reading import limits
from annotate.formats.reading.problems import BadFile, Problem, Problems, excerpt, quote
from annotate.rubrics import fold

Progress = Callable[[float], None]

_TEXTS_IN_MEMORY = 32 * limits.MEGABYTE


class FileItem(NamedTuple):
    id: str
    row: int
    texts: dict[str, Any]
    attributes: dict[str, str]
    ratings: dict[Slot, Rating]
    size: int  # of its texts and attributes, in bytes


@dataclass(slots=True)
class _Entry:
    row: int
    digest: int
    offset: int
    size: int
    ratings: dict[Slot, Rating]


@dataclass
class Contents:
    """Items' texts wait in a temporary file, so that memory follows the number of ratings alone."""

    reading: Reading
    spool: IO[bytes]
    entries: dict[str, _Entry] = field(default_factory=dict)
    facts: dict[Facts, int] = field(default_factory=dict)  # each with the first row that has it
    notices: list[str] = field(default_factory=list)
    rows: int = 0
    end: int = 0

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[FileItem]:
        for item, entry in self.entries.items():
            yield FileItem(item, entry.row, *self._load(entry), entry.ratings, entry.size)

    @cached_property
    def attribute_names(self) -> list[str]:
        plans = [part.plan for part in self.reading.parts]
        names = [column.target for plan in plans for column in plan.having(Role.ATTRIBUTE)]
        return list(dict.fromkeys(names + [MODEL for plan in plans if plan.model_columns]))

    def header(self, name: str) -> str:
        """The file's own header for a text, an attribute or a factor."""
        columns = [column for part in self.reading.parts for column in part.plan.columns]
        found = (c.header for c in columns if c.role != Role.LABEL and fold(c.target) == fold(name))
        return next(found, name)

    def describe(self, record: Record) -> tuple[_Entry, list[Problem]]:
        """Notes a row's texts and attributes. A later row may fill in what an earlier one left blank."""
        packed = marshal.dumps((record.texts, record.attributes), 2)  # this version ignores object identity
        entry = self.entries.get(record.item)
        if entry is None:
            entry = self.entries[record.item] = _Entry(record.row, 0, 0, 0, {})
            self._store(entry, packed)
        elif entry.digest != hash(packed):
            texts, attributes = self._load(entry)
            clashes = [
                self._clash(record, entry, name, known[name], value, known is texts)
                for known, given in ((texts, record.texts), (attributes, record.attributes))
                for name, value in given.items()
                if name in known and not same_text(known[name], value)
            ]
            if record.texts.keys() - texts.keys() or record.attributes.keys() - attributes.keys():
                self._store(entry, marshal.dumps((record.texts | texts, record.attributes | attributes), 2))
            return entry, clashes
        return entry, []

    def _clash(
        self, record: Record, entry: _Entry, name: str, first: object, value: object, text: bool
    ) -> Problem:
        header = self.header(name)
        ignore = column_option(header, "ignore")
        cause = (
            f"Item {quote(record.item)} has another text in row {entry.row} ({difference(first, value)}). "
            f"Give each text an id of its own, or use {ignore}."
            if text
            else f"Item {quote(record.item)} has {quote(first)} in row {entry.row}, and an attribute has one "
            f"value for each item. Use {ignore}; for raters' remarks, {column_option(header, 'note')}; "
            f"for scores, {column_option(header, 'FACTOR')}."
        )
        return Problem(cause, record.row, header, excerpt(value))

    def _store(self, entry: _Entry, packed: bytes) -> None:
        entry.digest, entry.offset, entry.size = hash(packed), self.end, len(packed)
        if self.spool.tell() != self.end:
            self.spool.seek(self.end)
        self.end += self.spool.write(packed)
        limits.check_size(self.end // 2, "of text")

    def _load(self, entry: _Entry) -> tuple[dict[str, Any], dict[str, str]]:
        self.spool.seek(entry.offset)
        return marshal.loads(self.spool.read(entry.size))


def difference(first: object, second: object) -> str:
    """Where two texts part, which their openings seldom show."""
    one, other = str(first), str(second)
    if one.split() == other.split():
        return "they differ only in white space"
    at = next(
        (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )
    start = max(0, at - 15)
    return f"{quote(one[start : at + 25])} there, {quote(other[start : at + 25])} here"


@contextmanager
def gather(reading: Reading, progress: Progress = lambda share: None) -> Iterator[Contents]:
    """Reads every row, and raises `BadFile` with the first faults if there are any."""
    if found := reading.problems():
        raise BadFile(*found)
    with SpooledTemporaryFile(_TEXTS_IN_MEMORY) as spool:
        contents = Contents(reading, spool, notices=reading.notices())
        problems = Problems()
        for part in reading.parts:
            with faults_in(part.file):
                _gather_part(contents, part, problems, progress)
                problems.refuse_if_any()
        if not contents.entries:
            raise BadFile("The file has a header but no rows.")
        yield contents


def _gather_part(contents: Contents, part: Part, problems: Problems, progress: Progress) -> None:
    reading = contents.reading
    reader = RecordReader(part.table, part.plan, reading.rubrics, part.options, reading.frameworks)
    repeats = Repeats(part.plan, part.options.repeats, contents.header)
    slots: dict[Facts, Slot] = {}
    raters: set[str] = set()
    for record in reader.records(problems):
        entry, clashes = contents.describe(record)
        for problem in clashes:
            problems.add(problem)
        for rating in record.ratings:
            facts = rating.facts
            if (slot := slots.get(facts)) is None:
                slot = slots[facts] = (rater_key(facts.rater), facts.round or 1)
                contents.facts.setdefault(facts, record.row)
                raters.add(slot[0])
                if len(raters) > limits.RATERS:
                    raise limits.past(limits.RATERS, "raters", record.row)
            if slot not in entry.ratings:
                entry.ratings[slot] = rating
            elif clash := repeats.add(record.item, entry.ratings, slot, rating):
                problems.add(clash)
        if not reader.rows % 256:
            progress(part.table.progress(record.row))
    contents.rows += reader.rows
    contents.notices += [*repeats.notices(), *reader.notices()]
