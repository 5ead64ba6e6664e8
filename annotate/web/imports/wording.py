"""The importer's messages name command-line options. On a page they name the page's own settings."""

import re
import shlex
from contextlib import suppress

from annotate.web.imports.forms import FIELD_NAMES, OptionsForm

_SETTINGS = {name.replace("_", "-"): field for name, field in OptionsForm.base_fields.items()}
_MENTION = re.compile(
    r"“[^”]*”"  # a quoted value is the user's text, and stays as it is
    r"|--column (?P<pair>(?:'[^']*'|\"'\")+|[^\s=]+=[\w.-]*\w)"
    rf"|--(?P<option>column|{'|'.join(sorted(_SETTINGS, key=len, reverse=True))})"
    r"(?: NAME|=(?P<typed>\S+)(?=\.$)"
    r"| (?P<choices>first or last|keep or replace|keep|day-first or month-first|column-per-rater)\b)?"
)


def in_page_words(message: str) -> str:
    message = re.sub(r" The file's columns are: .*", "", message)  # the page shows them
    return _MENTION.sub(_reworded, message.replace("keep or --on-conflict replace", "keep or replace"))


def _reworded(mention: re.Match[str]) -> str:
    if mention["pair"]:
        with suppress(ValueError):
            header, _, field = shlex.split(mention["pair"])[0].rpartition("=")
            choice = "its factor" if field == "FACTOR" else f"“{FIELD_NAMES.get(field, field)}”"
            return f"{choice} beside {'its column' if header == 'HEADER' else f'the column “{header}”'}"
    if mention["option"] == "column":
        return "the list of columns"
    if mention["option"]:
        value = mention["typed"] or mention["choices"]
        return f"the setting “{_SETTINGS[mention['option']].label}”" + (f" ({value})" if value else "")
    return mention[0]
