import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.templatetags.texts import markdown

PIECES = [
    *(
        "<script>",
        "</p>",
        "<img src=x onerror=a>",
        "![a](http://example.org/a.png)",
        "[a](javascript:b)",
        "[a]",
    ),
    *(
        "<http://example.org>",
        "[a]: /b",
        "```",
        '```x" y="',
        "| a |\n|:-:|\n",
        "# ",
        "- ",
        "3. ",
        "> ",
        "**",
        "\n",
        '"',
        " ",
    ),
]
HARMLESS = {
    "p",
    "br",
    "em",
    "strong",
    "s",
    "del",
    "ul",
    "ol",
    "li",
    "blockquote",
    "pre",
    "code",
    "hr",
    "span",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
}


def test_markdown_is_rendered():
    page = BeautifulSoup(markdown("# Plan\n\n- **rest**\n- eat\n\n| a |\n|--:|\n| b |"), "html.parser")
    assert [page.select_one(each).text for each in (".heading", "li strong", "td")] == ["Plan", "rest", "b"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<b>hi</b> & bye", "<b>hi</b> & bye"),
        ("[help](https://example.org/a)", "help (https://example.org/a)"),
        ("![me](https://example.org/a.png)", "[image: me] (https://example.org/a.png)"),
    ],
)
def test_markup_links_and_images_are_shown_as_text(text, shown):
    assert BeautifulSoup(markdown(text), "html.parser").text.strip() == shown


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_nothing_can_run_or_load(text):
    for tag in BeautifulSoup(markdown(text), "html.parser").find_all():
        assert tag.name in HARMLESS
        assert set(tag.attrs) <= {"dir", "class", "start"}
