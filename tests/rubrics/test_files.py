import pytest

from annotate.rubrics import RubricError, builtin_names, builtin_rubric, parse_rubric, rubric_to_toml

MINIMAL = 'name = "Example"\n[[factors]]\nkey = "harm"\nkind = "ordinal"\nvalues = [1, 2, 3, 4, 5]\n'


def test_defaults_follow_from_the_harmful_values():
    (low,) = parse_rubric(MINIMAL + "harmful = [1, 2]").factors
    assert (low.label, low.safe, low.direction) == ("Harm", (3, 4, 5), "higher_is_better")
    assert parse_rubric(MINIMAL + "harmful = [5]").factors[0].direction == "lower_is_better"


def test_a_file_saved_on_windows_reads_the_same():
    assert parse_rubric("\ufeff" + MINIMAL.replace("\n", "\r\n")) == parse_rubric(MINIMAL)


@pytest.mark.parametrize("name", builtin_names())
def test_a_built_in_rubric_survives_being_written_out(name):
    assert parse_rubric(rubric_to_toml(builtin_rubric(name))) == builtin_rubric(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a name"),
        ("name = ", "not valid TOML"),
        ("a = " + "[" * 50_000, "not valid TOML"),
        ("a" + ".a" * 40_000 + " = 1", "dots"),
        ("#" * 200_001, "200,000 characters"),
        (MINIMAL + "harmfull = [1]", "“harmfull” is not a setting"),
        (MINIMAL + "harmful = [9]", "own values"),
        (MINIMAL + "harmful = [1]\nsafe = [1]", "both harmful and safe"),
        (MINIMAL + 'anchors = ["one"]', "each of the 5 values"),
        (MINIMAL.replace("2, 3", "3, 2"), "in order"),
        (MINIMAL.replace("2, 3", "2, 2.0"), "twice"),
        (MINIMAL.replace("5]", "nan]"), "all numbers"),
        (MINIMAL.replace("ordinal", "likert"), "ordinal, nominal, multilabel"),
        (MINIMAL.replace('"harm"', '"rater"'), "the column “rater”"),
        (MINIMAL + MINIMAL.partition("\n")[2].replace("harm", "HARM"), "shares a key"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_faulty_rubric_is_refused_with_the_cause(text, message):
    with pytest.raises(RubricError) as caught:
        parse_rubric(text)
    assert message in str(caught.value)
