"""What one file may hold. docs/importing.md states the same figures."""

from annotate.formats.reading.problems import BadFile, Problem

MEGABYTE = 1_000_000

FILE_BYTES = 500 * MEGABYTE  # also once unpacked
ROWS = 2_000_000
COLUMNS = 5_000
CELLS = 50_000_000
SHEET_CELLS = 10_000_000  # a sheet is held in memory whole, empty cells included
SPARSENESS = 1_000  # cells of a large sheet for each one that is filled
CELL_CHARACTERS = 1_000_000
ROW_CHARACTERS = 8_000_000
NAME_CHARACTERS = 200
NESTING = 20
ROUNDS = 100
RATERS = 20_000
FRAMEWORKS = 200
ARCHIVE_MEMBERS = 2_000
PACKING_RATIO = 300  # tables pack about tenfold; only padding packs this well


def past(limit: int, what: str, row: int | None = None) -> BadFile:
    return BadFile(Problem(f"The limit is {limit:,} {what}, and this file goes past it.", row))


def check_size(size: int, state: str = "") -> None:
    if size > FILE_BYTES:
        raise past(FILE_BYTES // MEGABYTE, f"MB {state}".strip())


def check_shape(rows: int, columns: int) -> None:
    if rows > ROWS:
        raise past(ROWS, "rows")
    if columns > COLUMNS:
        raise past(COLUMNS, "columns")
    if rows * columns > CELLS:
        raise past(CELLS, "cells")
