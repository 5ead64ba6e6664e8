import io
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest
import xlsxwriter

from tests.formats.tables import answers, items, read, refusal, workbook, zipped

ROWS = [["item", "rater", "harm"], [7, "A", 4], ["007", "A", 2.0]]
ANSWERS = {("7", "A", 1): {"harm": 4}, ("007", "A", 1): {"harm": 2}}


def edited(content, member, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        return zipped({name: old.read(name) for name in old.namelist()} | {member: change(old.read(member))})


def written(rows):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return stream.getvalue()


def test_a_table_below_a_title_on_a_later_sheet():
    rows = [["Wave 2"], [], *([None, *row] for row in ROWS)]
    assert answers(workbook(Notes=[["Read me", "first"]], Data=rows), "a.xlsx") == ANSWERS
    rows[4][3] = 9
    assert refusal(workbook(Data=rows), "a.xlsx").startswith("Row 5, column “harm”: “9” is not on the scale")


def test_two_sheets_that_fit_equally_need_a_choice():
    content = workbook(First=ROWS, Second=[ROWS[0], [1, "B", 5]])
    assert "--sheet" in refusal(content, "a.xlsx")
    assert answers(content, "a.xlsx", sheet="second") == {("1", "B", 1): {"harm": 5}}
    assert "There are: First, Second" in refusal(content, "a.xlsx", sheet="Third")


def test_texts_and_dates_keep_their_values():
    text = "'=1+1\r\n _x0041_ "
    assert items(written([["item", "text"], ["1", text]]), "a.xlsx") == {"1": {"text": text}}
    content = workbook(Data=[[*ROWS[0], "rated_at"], [1, "A", 4, datetime(2026, 3, 4, 5, 6)]])
    assert read(content, "a.xlsx")[1]["1", "A", 1].rated_at == datetime(2026, 3, 4, 5, 6, tzinfo=UTC)


def test_an_id_that_the_spreadsheet_rounded_is_refused():
    assert "lost its last digits" in refusal(workbook(Data=[["item"], [20241031124050492385]]), "a.xlsx")


@pytest.mark.parametrize(("cell", "shown"), [("#DIV/0!", "#DIV/0!"), ("=2+2", "#UNCALCULATED")])
def test_a_cell_without_a_value_is_not_a_missing_score(cell, shown):
    content = workbook(Empty=[], Data=[[None, *row] for row in [*ROWS, [8, "A", cell]]])
    assert f"Row 4, column “harm”: “{shown}”" in refusal(content, "a.xlsx")


@pytest.mark.parametrize(("far", "message"), [("XFD1048576", "10,000,000 cells"), ("G1048576", "stray cell")])
def test_a_far_cell_is_refused_before_the_sheet_is_laid_out(far, message):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active[far] = "item", "x"
    book.save(stream)
    assert message in refusal(stream.getvalue(), "a.xlsx")


def test_one_long_text_used_in_many_cells_is_refused():
    content = written([["item", "text"], *([n, "seed"] for n in range(1000))])
    content = edited(content, "xl/sharedStrings.xml", lambda xml: xml.replace(b"seed", b"x" * 900_000))
    assert "500 MB once unpacked" in refusal(content, "a.xlsx")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: xml + b" " * 30_000_000, "bytes unpacked"),
        (lambda xml: b'<!DOCTYPE x [<!ENTITY a "b">]>' + xml[xml.index(b"<worksheet") :], "document type"),
        (lambda xml: xml[:-30], "damaged"),
    ],
)
def test_padded_and_damaged_workbooks_are_refused(change, message):
    assert message in refusal(edited(written(ROWS), "xl/worksheets/sheet1.xml", change), "a.xlsx")


def test_other_files_under_the_name():
    assert "damaged" in refusal(written(ROWS)[:500], "a.xlsx")
    assert "ends in .xlsx" in refusal("item\n1\n", "a.xlsx")
