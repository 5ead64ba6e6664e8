"""XLSX."""

from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from annotate.formats.reading.problems import BadFile, listing, quote
from annotate.formats.reading.sources import Source, damaged
from annotate.formats.reading.tables import Recogniser, Row, Table, empty_file, filled, find_header, under
from annotate.formats.reading.workbook_survey import Faults, survey
from annotate.rubrics import fold


def read_workbook(source: Source, sheet: str, recognise: Recogniser) -> Table:
    """The named sheet, or else the one whose header fits best."""
    sheets = _load(source, sheet)
    headers = {name: find_header(filled(_numbered(cells)), recognise) for name, cells in sheets.items()}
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
    cells = sheets[name]
    others = listing(other for other, _ in ranked[1:])
    return Table(
        headers=header.names,
        rows=lambda: under(header, _numbered(cells)),
        progress=lambda number: number / len(cells),
        notices=[f"Read the sheet {quote(name)}, not {others}. --sheet chooses another."] if others else [],
    )


def _load(source: Source, wanted: str) -> dict[str, list[list[Any]]]:
    faults = survey(source)
    try:
        with source.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
            visible = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            named = [wanted] if wanted in faults else [name for name in faults if fold(name) == fold(wanted)]
            sheets = {
                name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                for name in (named if wanted else visible)
                if name in faults
            }
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust library is no Exception
        raise damaged(source, error) from None
    if wanted and not sheets:
        raise BadFile(f"No sheet is called {quote(wanted)}. There are: {listing(faults)}.")
    for name, cells in sheets.items():
        _mark_faults(cells, faults[name])
    return sheets


def _mark_faults(cells: list[list[Any]], faults: Faults) -> None:
    for row, columns in faults.items():
        for column, text in columns.items():
            if 0 < row <= len(cells) and column <= len(cells[row - 1]):
                cells[row - 1][column - 1] = text


def _numbered(cells: list[list[Any]]) -> Iterator[Row]:
    return enumerate(cells, 1)
