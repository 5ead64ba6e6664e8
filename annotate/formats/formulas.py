"""Keeping a CSV cell that starts like a formula from running in a spreadsheet, without losing anything."""

import re

# Apostrophes in front count too: otherwise "'=1" could not be told from a guarded "=1".
_LIKE_A_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def protect(text: str) -> str:
    """The text behind an apostrophe if a spreadsheet might run it. A plain negative number is left alone."""
    return "'" + text if _needs_guard(text) else text


def unprotect(text: str) -> str:
    """The inverse of `protect`. Any other apostrophe stays."""
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def _needs_guard(text: str) -> bool:
    return bool(_LIKE_A_FORMULA.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)
