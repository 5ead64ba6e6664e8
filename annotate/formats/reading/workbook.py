"""XLSX."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from annotate.formats.reading.problems import BadFile, listing, quote
from annotate.formats.reading.sources import Source, damaged
from annotate.formats.reading.tables import Recogniser, Row, Table, empty_file, filled, find_header, under
from annotate.formats.reading.workbook_survey import Faults, survey
from annotate.rubrics import fold


@dataclass(frozen=True)
class _Sheet:
    source: Source
    cells: CalamineSheet
    faults: Faults

    def rows(self) -> Iterator[Row]:
        if self.cells.start is None:
            return
        margin: list[Any] = [""] * self.cells.start[
            1
        ]  # calamine keeps empty rows above, but not columns before
        with _calamine_errors(self.source):
            for number, cells in enumerate(self.cells.iter_rows(), 1):
                if number in self.faults:
                    yield (
                        number,
                        [self.faults[number].get(n, cell) for n, cell in enumerate(margin + cells, 1)],
                    )
                elif cells.count("") < len(cells):
                    yield number, margin + cells


def read_workbook(source: Source, sheet: str, recognise: Recogniser) -> Table:
    """The named sheet, or else the one whose header fits best."""
    sheets = _load(source, sheet)
    headers = {name: find_header(filled(each.rows()), recognise) for name, each in sheets.items()}
    ranked = sorted(
        ((name, header) for name, header in headers.items() if header),
        key=lambda entry: entry[1].strength,
        reverse=True,
    )
    if not ranked:
        raise empty_file()
    name, header = ranked[0]
    tied = [other for other, rival in ranked if rival.strength[0] == header.strength[0]]
    if len(tied) > 1 and header.strength[0]:
        raise BadFile(f"Several sheets hold a table: {listing(tied)}. Import each in turn with --sheet.")
    chosen = sheets[name]
    others = listing(other for other, _ in ranked[1:])
    return Table(
        headers=header.names,
        rows=lambda: under(header, chosen.rows()),
        progress=lambda number: number / (chosen.cells.total_height + 1),
        notices=[f"Read the sheet {quote(name)}, not {others}. Choose another with --sheet."]
        if others
        else [],
    )


def _load(source: Source, wanted: str) -> dict[str, _Sheet]:
    faults = survey(source)
    with _calamine_errors(source), source.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        named = [wanted] if wanted in faults else [name for name in faults if fold(name) == fold(wanted)]
        names = [name for name in (named if wanted else visible) if name in faults]
        sheets = {name: _Sheet(source, book.get_sheet_by_name(name), faults[name]) for name in names}
    if wanted and not sheets:
        raise BadFile(f"No sheet is called {quote(wanted)}. There are: {listing(faults)}.")
    return sheets


@contextmanager
def _calamine_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in the Rust library is no Exception
        raise damaged(source, error) from None
