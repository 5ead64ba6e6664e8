"""JSON and JSONL, read one object at a time."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from annotate.formats.reading import limits
from annotate.formats.reading.problems import BadFile, Problem, quote
from annotate.formats.reading.sources import Source, open_text, wrong_encoding
from annotate.formats.reading.tables import Row, Table, empty_file, filled

Numbered = tuple[int, dict[str, Any]]

_SPACE = re.compile(r"[\s\ufeff]*")
_WRAPPERS = ("items", "ratings", "data", "rows", "records", "results", "tasks")


def read_objects(source: Source, encoding: str) -> Iterator[Numbered]:
    """Each object with its number: its place in an array, or else its line."""
    with open_text(source, encoding) as text:
        scanner = _Scanner(text)
        if "\0" in scanner.buffer[:4]:
            raise wrong_encoding(encoding)
        for number, value in scanner.array() if scanner.peek() == "[" else scanner.lines():
            if not isinstance(value, dict):
                example = 'Each row must be an object, such as {"item": "1", "text": "…"}.'
                raise BadFile(Problem(example, number))
            yield number, value


def tabulate(objects: Callable[[], Iterable[Numbered]]) -> Table:
    """Objects as a table with a column for every key that any of them has."""
    keys: dict[str, Any] = {}
    count = last = 0
    for count, (number, value) in enumerate(objects(), 1):
        keys.update(dict.fromkeys(value))
        limits.check_shape(count, len(keys))
        last = number
    if not keys:
        raise empty_file()
    spellings = _other_spellings(list(keys), objects)
    headers = [key for key in keys if key not in spellings]

    def rows() -> Iterator[Row]:
        for number, value in objects():
            if spellings:
                value = {spellings.get(key, key): cell for key, cell in value.items()}
            yield number, list(map(value.get, headers))

    return Table([name.strip() for name in headers], lambda: filled(rows()), lambda number: number / last)


def _other_spellings(keys: list[str], objects: Callable[[], Iterable[Numbered]]) -> dict[str, str]:
    """Keys that differ from an earlier one in case or spacing alone, and never share an object with it."""
    first: dict[str, str] = {}
    usual = {key: first.setdefault(re.sub(r"[\s_]", "", key.casefold()), key) for key in keys}
    spellings = {key: name for key, name in usual.items() if key != name}
    if spellings and any(len({usual[key] for key in value}) < len(value) for _, value in objects()):
        return {}
    return spellings


def check_nesting(value: object, row: int | None = None) -> None:
    level = [value]
    for _ in range(limits.NESTING + 1):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise limits.past(limits.NESTING, "levels of nesting", row)


class _Scanner:
    """Feeds the standard decoder from a window on the file, so that memory follows the row, not the file."""

    def __init__(self, text: IO[str]) -> None:
        self.text = text
        self.buffer = text.read(limits.MEGABYTE)
        self.at = 0
        self.line = 1
        self.decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)

    def array(self) -> Iterator[tuple[int, Any]]:
        self.advance(self.at + 1)
        number = 0
        while self.peek() != "]":
            number += 1
            yield number, self.value(number)
            if self.peek() == ",":
                self.advance(self.at + 1)
            elif self.peek() != "]":
                raise self.invalid("expected a comma or a closing bracket", self.at)
        self.advance(self.at + 1)
        if self.peek():
            raise self.invalid("there is more after the closing bracket", self.at)

    def lines(self) -> Iterator[tuple[int, Any]]:
        first = True
        while self.peek():
            line = self.line
            value = self.value(line)
            if first and not self.peek() and (wrapped := _wrapped_rows(value)):
                yield from enumerate(wrapped, 1)
            else:
                yield line, value
            first = False

    def value(self, row: int) -> Any:
        while True:
            try:
                value, end = self.decoder.raw_decode(self.buffer, self.at)
                break
            except json.JSONDecodeError as error:
                cut_short = len(self.buffer) - error.pos < 10 or error.msg.startswith("Unterminated")
                if cut_short and len(self.buffer) - self.at > limits.ROW_CHARACTERS:
                    raise limits.past(limits.ROW_CHARACTERS, "characters in a row", row) from None
                if not (cut_short and self.refill()):
                    raise self.invalid(error.msg.removesuffix(" at").lower(), error.pos) from None
            except RecursionError:
                raise limits.past(limits.NESTING, "levels of nesting", row) from None
            except KeyError as error:
                raise BadFile(Problem(f"The key {quote(error.args[0])} appears twice.", row)) from None
            except ValueError:
                raise BadFile(Problem("A number is too long to read. Put it in quotes.", row)) from None
        if self.buffer.count("[", self.at, end) + self.buffer.count("{", self.at, end) > limits.NESTING:
            check_nesting(value, row)
        self.advance(end)
        return value

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self.buffer, self.at)
            self.advance(space.end() if space else self.at)
            if self.at < len(self.buffer) or not self.refill():
                return self.buffer[self.at : self.at + 1]

    def advance(self, to: int) -> None:
        self.line += self.buffer.count("\n", self.at, to)
        self.at = to

    def refill(self) -> bool:
        if more := self.text.read(limits.MEGABYTE):
            self.buffer, self.at = self.buffer[self.at :] + more, 0
        return bool(more)

    def invalid(self, cause: str, position: int) -> BadFile:
        line = self.line + self.buffer.count("\n", self.at, position)
        return BadFile(f"Line {line} is not valid JSON: {cause}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The standard decoder would keep the last of two answers without a word."""
    value = dict(pairs)
    if len(value) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise KeyError(key)
            seen.add(key)
    return value


def _wrapped_rows(value: object) -> list[Any]:
    """The rows of a file shaped like {"items": [...]}."""
    if isinstance(value, dict) and not {"item", "item_id", "record_id"} & value.keys():
        lists = [rows for key, rows in value.items() if key.lower() in _WRAPPERS and isinstance(rows, list)]
        if len(lists) == 1:
            return lists[0]
    return []
