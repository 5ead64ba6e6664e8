"""A look through a workbook's XML before calamine loads it.

calamine lays a sheet out as a full rectangle and copies a shared string into each cell that uses it,
so a tiny file could ask for terabytes, and a failed allocation ends the process. It also reads error
cells and formulas that were never calculated as blanks, which would turn them into missing scores.
"""

import posixpath
import re
from collections import Counter
from functools import lru_cache
from typing import NoReturn
from xml.parsers import expat

from annotate.formats.reading import limits
from annotate.formats.reading.problems import BadFile
from annotate.formats.reading.sources import Source, damaged, open_archive

Faults = dict[int, dict[int, str]]  # by row and column, each from 1

_REFERENCE = re.compile(r"([A-Za-z]{1,3})(\d{1,9})")


def survey(source: Source) -> dict[str, Faults]:
    """Refuses a workbook past the limits, and returns each sheet's cells that hold no value."""
    book = _Survey()
    with open_archive(source) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise BadFile("This is not an XLSX workbook. Save it as .xlsx or as “CSV UTF-8”.")
        faults = {}
        for entry in archive.infolist():
            if not entry.filename.lower().endswith((".xml", ".rels")):
                continue
            parser = expat.ParserCreate()
            parser.buffer_text = True
            parser.StartElementHandler, parser.EndElementHandler = book.start, book.end
            parser.CharacterDataHandler = book.characters
            parser.StartDoctypeDeclHandler = _refuse_doctype
            faults[entry.filename] = book.begin_part(entry.filename)
            try:
                with archive.open(entry) as part:
                    while block := part.read(limits.MEGABYTE):
                        parser.Parse(block)
                parser.Parse(b"", True)
            except (expat.ExpatError, LookupError) as error:
                raise damaged(source, error) from None
    book.begin_part("")
    if book.area > max(limits.SHEET_CELLS // 5, book.filled * limits.SPARSENESS):
        raise BadFile(
            "A stray cell lies far outside the workbook's table. Press Ctrl+End to find it, and delete it."
        )
    shared = sum(book.lengths[index] * uses for index, uses in book.uses.items() if index < len(book.lengths))
    limits.check_size(shared, "once unpacked")
    parts = {name: book.targets.get(relation, "") for name, relation in book.sheets.items()}
    return {name: faults[part] for name, part in parts.items() if part in faults}


class _Survey:
    def __init__(self) -> None:
        self.sheets: dict[str, str] = {}
        self.targets: dict[str, str] = {}
        self.lengths: list[int] = []
        self.uses: Counter[int] = Counter()
        self.elements = self.depth = self.area = self.filled = 0
        self.height = self.width = 0
        self.begin_part("")

    def begin_part(self, name: str) -> Faults:
        self.area += self.height * self.width
        self.part = name
        self.faults: Faults = {}
        self.row = self.column = self.height = self.width = self.length = 0
        self.kind = self.value = self.tag = ""
        self.formula = False
        return self.faults

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.tag = tag = name.rpartition(":")[2]
        self.elements += 1
        self.depth += 1
        if self.elements > 4 * limits.SHEET_CELLS:
            raise limits.past(limits.SHEET_CELLS, "cells in a workbook")
        if self.depth > 5 * limits.NESTING:
            raise limits.past(limits.NESTING, "levels of nesting")
        if tag == "c":
            self.column += 1
            if reference := _REFERENCE.fullmatch(attributes.get("r", "")):
                self.row, self.column = int(reference[2]), _column_number(reference[1])
            elif "r" in attributes:
                raise ValueError("a cell has no proper address")
            self.kind, self.value, self.length, self.formula = attributes.get("t", ""), "", 0, False
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "f":
            self.formula = True
        elif tag == "si":
            self.length = 0
        elif tag == "sst" and int(attributes.get("uniqueCount", 0)) > limits.SHEET_CELLS:
            raise limits.past(limits.SHEET_CELLS, "cells in a workbook")
        elif tag == "sheet" and self.part == "xl/workbook.xml":
            relations = [value for key, value in attributes.items() if key.endswith(":id")]
            self.sheets[attributes.get("name", "")] = "".join(relations)
        elif tag == "Relationship" and self.part == "xl/_rels/workbook.xml.rels":
            target = posixpath.normpath(posixpath.join("/xl", attributes.get("Target", "")))
            self.targets[attributes.get("Id", "")] = target.lstrip("/")

    def characters(self, text: str) -> None:
        self.length += len(text)
        if self.length > limits.CELL_CHARACTERS and self.tag in ("t", "v"):
            raise limits.past(limits.CELL_CHARACTERS, "characters in a cell")
        if self.tag == "v":
            self.value += text

    def end(self, name: str) -> None:
        self.depth -= 1
        self.tag = ""
        tag = name.rpartition(":")[2]
        if tag == "si":
            self.lengths.append(self.length)
        elif tag == "c" and (self.length or self.kind or self.formula):
            self.filled += 1
            if self.kind == "s":
                self.uses[int(self.value or 0)] += 1
            elif self.kind == "e" or (self.formula and not self.value and self.kind != "str"):
                self.faults.setdefault(self.row, {})[self.column] = self.value or "#UNCALCULATED"
            if self.row > self.height or self.column > self.width:
                self.height, self.width = max(self.height, self.row), max(self.width, self.column)
                if self.area + self.height * self.width > limits.SHEET_CELLS:
                    raise limits.past(limits.SHEET_CELLS, "cells in a workbook, up to the last one in use")
                limits.check_shape(self.height, self.width)


@lru_cache(maxsize=limits.COLUMNS)
def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _refuse_doctype(*declaration: object) -> NoReturn:
    raise ValueError("it declares a document type")
