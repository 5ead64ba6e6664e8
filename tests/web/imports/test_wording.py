import pytest

from annotate.web.imports.wording import in_page_words
from tests.formats.tables import refusal


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("item,rater,harm\n1,A,NA\n", "use the setting “Answers that mean a blank” (NA)."),
        (
            "item,rater,harm,Rater's view\n1,A,4,x\n1,B,4,y\n",
            "Use “Leave out” beside the column “Rater's view”;",
        ),
        ("item,rater,harm,rated_at\n1,A,4,03/04/2026\n", "“Order of dates” (day-first or month-first)."),
        ("item,rater,harm\n1,A,--rater\n", "“--rater” is not on the scale"),
    ],
)
def test_options_become_the_settings_of_the_page(content, words):
    assert words in in_page_words(refusal(content))
