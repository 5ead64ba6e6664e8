import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.formats.formulas import protect, unprotect


@pytest.mark.parametrize(
    "text", ["=1+1", "+44 20", "-2+3", "- a list", "@SUM(A1)", "\t1", "\r=1", " =1", "＝1", "'=1"]
)
def test_a_cell_that_starts_like_a_formula_gets_an_apostrophe(text):
    assert protect(text) == "'" + text


@pytest.mark.parametrize("text", ["", "-2", "-0.5", "-1e-07", "a=1", "'tis", "'", "'quoted'", " plain"])
def test_other_cells_are_left_alone_both_ways(text):
    assert protect(text) == unprotect(text) == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("'=-+@ \t\n1.a", max_size=6))
def test_every_text_comes_back_unchanged(text):
    assert unprotect(protect(text)) == text
