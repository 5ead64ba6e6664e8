import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.formats.formulas import protect
from annotate.formats.reading import limits
from tests.formats.tables import answers, items, read, refusal

CLEAN = 'item,rater,text,harm\n007,A,"Two\nlines, and ""quotes""; né",4\n7,A,NA,\n7,B,NA,2\n'
ITEMS = {"007": {"text": 'Two\nlines, and "quotes"; né'}, "7": {"text": "NA"}}
ANSWERS = {("007", "A", 1): {"harm": 4}, ("7", "B", 1): {"harm": 2}}


def saved(separator=",", ending="\n", change=lambda rows: rows):
    stream = io.StringIO()
    rows = change(list(csv.reader(io.StringIO(CLEAN))))
    csv.writer(stream, delimiter=separator, lineterminator=ending).writerows(rows)
    return stream.getvalue()


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "mark before a quoted header": '\ufeff"item"' + CLEAN[4:],
    "semicolons": saved(";"),
    "tabs": saved("\t"),
    "bars": saved("|"),
    "windows line ends": saved(ending="\r\n"),
    "decimal commas": saved(";").replace(";4\n", ";4,0\n"),
    "decimal points": CLEAN.replace(",4\n", ",4.0\n"),
    "sep line": "sep=;\n" + saved(";"),
    "title": "Ratings, second wave; by item\n\n" + saved(";"),
    "title that names fields": "Rater,A\nID\n" + CLEAN,
    "empty rows": saved(change=lambda rows: [[], rows[0], [""] * 4, *rows[1:], [" "], []]),
    "empty trailing columns": saved(change=lambda rows: [[*row, "", ""] for row in rows]),
    "index column": saved(change=lambda rows: [[n or "", *row] for n, row in enumerate(rows)]),
    "header spelling": CLEAN.replace("item,rater,text,harm", " Item ID ,RATER,Text,severity-of_HARM"),
    "header twice": CLEAN + "\ufeffitem,rater,text,harm\n",
    "space after separators": 'item, rater, text, harm\n007, A, "Two\nlines, and ""quotes""; né", 4\n7, B, NA, 2',
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them_read_like_the_clean_one(way):
    assert items(SAVED[way]) == ITEMS
    assert answers(SAVED[way]) == ANSWERS


def test_ids_stay_text():
    ids = ["007", "7", "7.0", "1e5", "20241031124050492385", "NA", "null"]
    assert list(items("id\n" + "\n".join(ids))) == ids


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_encoding_is_named_and_never_guessed(encoding):
    content = CLEAN.encode(encoding)
    assert "--encoding" in refusal(content)
    assert items(content, encoding=encoding) == ITEMS


def test_a_stray_byte_far_down_is_not_taken_for_the_end_of_the_file():
    content = "item,text\n" + "".join(f"{n},plain\n" for n in range(5000))
    assert "--encoding" in refusal(content.encode() + b"x,caf\xe9\n")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("item,text\n", {}, "no rows"),
        ("item,text\n1,a\n", {"encoding": "rot13"}, "not an encoding"),
        ('item,text\n1,a\n2,"open\n3,c\n', {}, "Row 3: A quotation mark"),
        ("item,text\n1,a, b\n", {}, "Row 2, column “Column 3”, value “ b”: This cell has no header"),
        ("item,text,\n1,a, b\n", {}, "--column 'Column 3=ignore'"),
        ("item,rater,harm,tone\n1,A,warm\n", {}, "Row 2: The header has 4 cells, and this row 3"),
        ("item,text\n1,a\x00b\n", {}, "NUL"),
        ("item,text\n,a\n", {}, "Row 2, column “item”: The item's id is blank"),
        (b"\xd0\xcf\x11\xe0rest", {}, ".xls"),
    ],
)
def test_malformed_files_are_refused_with_the_cause(content, options, message):
    assert message in refusal(content, **options)


def test_rows_are_numbered_as_in_a_spreadsheet():
    assert refusal("Title\n\n" + CLEAN.replace(",2\n", ",9\n")).startswith("Row 6, column “harm”: “9”")


def test_limits(monkeypatch):
    assert "1,000,000 characters in a cell" in refusal("item,text\n1," + "x" * 1_000_001)
    assert "1,000,000 characters in a cell" in refusal("item,text\n1," + "x" * 2_000_000)
    assert "characters in a row" in refusal("item,text\n1," + "," * limits.ROW_CHARACTERS)
    assert "characters in a row" in refusal("item,text\n1," + ('"' + "x" * 9999 + '\n",') * 900)
    assert "5,000 columns" in refusal("item" + ",x" * 5000 + "\n1")
    assert len(items("item,text\n1," + "x" * 1_000_000)["1"]["text"]) == 1_000_000
    monkeypatch.setattr(limits, "ROWS", 3)
    assert len(items('item,text\n1,a\n2,b\n3,"c\n\n\n"\n')) == 3
    assert "3 rows" in refusal("item\n1\n2\n3\n4\n")
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    assert "MB" in refusal(CLEAN)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text("ab é=+-@'\",;|\t\r\n", min_size=1).filter(str.strip), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_text_comes_back_unchanged(texts, separator):
    stream = io.StringIO()
    rows = [("item", "text"), *((number, protect(text)) for number, text in enumerate(texts))]
    csv.writer(stream, delimiter=separator).writerows(rows)
    assert [item["text"] for item in read(stream.getvalue())[0].values()] == texts
