"""Showing rated texts. Markdown is rendered; HTML, links and images in it stay inert text."""

from collections.abc import Sequence

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

register = template.Library()

_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
_parser.disable(["reference", "autolink"])


@register.filter
def markdown(text: str) -> SafeString:
    tokens = _parser.parse(text)
    for token in tokens:
        _tame_block(token)
        _tame_inline(token.children or [])
    return mark_safe(_parser.renderer.render(tokens, _parser.options, {}))


def _tame_block(token: Token) -> None:
    token.attrs.pop("style", None)
    if token.type.startswith("heading"):
        token.tag = "p"  # a rated text's headings are not part of the page's outline
    if token.type == "heading_open":
        token.attrs["class"] = "heading"
    if token.nesting == 1 and token.level == 0:
        token.attrs["dir"] = "auto"


def _tame_inline(tokens: Sequence[Token]) -> None:
    """The address is part of what is rated, so it is shown, but nothing loads or follows it."""
    address = ""
    for token in tokens:
        if token.type == "link_open":
            address = str(token.attrs["href"])
            token.type, token.content = "text", ""
        elif token.type == "link_close":
            token.type, token.content = "html_inline", f' <span class="address">({escape(address)})</span>'
        elif token.type == "image":
            token.type, token.content = "text", f"[image: {token.content}] ({token.attrs['src']})"
