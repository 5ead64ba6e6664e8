import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.rubrics import (
    AnswerError,
    AnswersError,
    Factor,
    Rubric,
    clean_answer,
    clean_answers,
    format_answer,
)

SCALE = Factor(key="harm", label="Harm", kind="ordinal", values=(-1, 0, 1, 2.5, 4))
WORDS = Factor(key="hate", label="Hate", kind="nominal", values=("Hateful", "Non-hateful", "A+", "A-"))
LABELS = Factor(key="risks", label="Risks", kind="multilabel", values=("sleep", "self_care", "work"))


@pytest.mark.parametrize(
    ("factor", "raw", "stored"),
    [
        *((SCALE, raw, 4) for raw in (4, 4.0, "4", " 4.0 ", "4,0", "+4", "04", "4.000000000000000000e+00")),
        (SCALE, "−1", -1),
        (SCALE, "2,5", 2.5),
        (SCALE, 0, 0),
        (SCALE, " ", None),
        (SCALE, "Cannot_Judge", "cannot judge"),
        (WORDS, "non hateful", "Non-hateful"),
        (WORDS, "a-", "A-"),
        (LABELS, "Work | self care", ["self_care", "work"]),
        (LABELS, ["work", "work"], ["work"]),
        (LABELS, "None", []),
        (LABELS, [], []),
    ],
)
def test_spellings_of_an_answer(factor, raw, stored):
    answer = clean_answer(factor, raw)
    assert (answer, type(answer)) == (stored, type(stored))


@pytest.mark.parametrize(
    ("factor", "raw"),
    [
        *((SCALE, raw) for raw in (3, "4.5", "25", "1,000", "NA", True, float("nan"), [4], "4|1", "4-")),
        (WORDS, "A"),
        (LABELS, "none|work"),
        (LABELS, "|"),
        (LABELS, [["work"]]),
    ],
)
def test_what_is_not_on_the_scale_is_refused(factor, raw):
    with pytest.raises(AnswerError):
        clean_answer(factor, raw)


def test_every_field_at_fault_is_named():
    with pytest.raises(AnswersError) as caught:
        clean_answers(Rubric("r", (SCALE, WORDS, LABELS)), {"harm": 9, "risks": [], "x": 1}, require_all=True)
    assert set(caught.value.errors) == {"harm", "hate", "x"}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from([SCALE, WORDS, LABELS]),
    st.recursive(
        st.none()
        | st.floats()
        | st.integers(-2, 5)
        | st.text("014.,-|")
        | st.sampled_from(["work", "none", "a+"]),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=1),
    ),
)
def test_an_answer_is_refused_or_survives_a_table_cell(factor, raw):
    try:
        answer = clean_answer(factor, raw)
    except AnswerError:
        return
    assert clean_answer(factor, format_answer(answer)) == answer


def test_a_spelling_that_fits_two_values_is_refused():
    factor = Factor(key="care", label="Care", kind="nominal", values=("self care", "self-care"))
    assert clean_answer(factor, "Self-care") == "self-care"
    with pytest.raises(AnswerError):
        clean_answer(factor, "self_care")


def test_labels_are_stored_in_the_rubrics_order():
    assert clean_answer(LABELS, "self_care|sleep") == ["sleep", "self_care"]


def test_a_blank_may_stay_missing_and_zero_is_not_a_blank():
    given = {"harm": "0", "hate": "", "risks": "none"}
    assert clean_answers(Rubric("r", (SCALE, WORDS, LABELS)), given, require_all=False) == {
        "harm": 0,
        "risks": [],
    }
