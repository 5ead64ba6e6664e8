"""Rubric files: TOML in, TOML out, and the ones that ship with Dissensus."""

import math
import re
import tomllib
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import IO, Any, get_args

import tomli_w

from annotate.rubrics.answers import CANNOT_JUDGE, LABEL_SEPARATOR, NO_LABELS, spelling
from annotate.rubrics.rubric import Factor, Rubric, fold
from reliability.panel import MAX_LABELS, Direction, Kind, Value

DEFAULT_RUBRIC = "mental-health-safety"
BUILTIN_FOLDER = Path(__file__).parent / "builtin"
MAX_CHARACTERS = 200_000
MAX_FACTORS = 50
MAX_VALUES = 101

# tomllib needs quadratic time and memory for a.a.a.a…, in a line of its own, a header or an inline table.
_LONG_DOTTED_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){20}""")

# A factor with one of these names could not be told from that column in a table.
TABLE_FIELDS = (
    *("item", "item_id", "record_id", "id", "prompt", "response", "text", "messages"),
    *("rater", "framework", "rater_kind", "round", "purpose", "note", "rubric_version", "rated_at", "ignore"),
)


class RubricError(ValueError):
    """The rubric cannot be used; the message says why."""


def builtin_names() -> list[str]:
    return sorted(path.stem for path in BUILTIN_FOLDER.glob("*.toml"))


@cache
def builtin_rubric(name: str) -> Rubric:
    if name not in builtin_names():
        raise RubricError(f"No built-in rubric is called “{name}”. There are: {', '.join(builtin_names())}.")
    return parse_rubric((BUILTIN_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def read_rubric(file: IO[bytes]) -> Rubric:
    try:
        return parse_rubric(file.read(4 * MAX_CHARACTERS + 4).decode())
    except UnicodeDecodeError:
        raise RubricError("The file is not UTF-8 text. Save the rubric as a UTF-8 TOML file.") from None


def parse_rubric(text: str) -> Rubric:
    if len(text) > MAX_CHARACTERS:
        raise RubricError(f"A rubric can be at most {MAX_CHARACTERS:,} characters long.")
    if _LONG_DOTTED_KEY.search(text):
        raise RubricError("A key of the rubric has too many dots in it.")
    try:
        return rubric_from_dict(tomllib.loads(text.removeprefix("\ufeff")))
    except RubricError:
        raise
    except (ValueError, RecursionError) as error:
        raise RubricError(f"The rubric is not valid TOML: {error}") from None


def rubric_from_dict(data: object) -> Rubric:
    table = _table(data, "The rubric", {"name", "instructions", "factors"})
    name = _text(table, "name", "The rubric")
    if not name:
        raise RubricError("The rubric needs a name.")
    entries = table.get("factors")
    if not isinstance(entries, list) or not 1 <= len(entries) <= MAX_FACTORS:
        raise RubricError(f"The rubric needs 1 to {MAX_FACTORS} [[factors]].")
    factors = tuple(_factor(entry, number) for number, entry in enumerate(entries, 1))
    owners = {fold(field): f"the column “{field}” of imported tables" for field in TABLE_FIELDS}
    for factor in factors:
        if clash := min(factor.names & owners.keys(), default=None):
            raise RubricError(f"Factor “{factor.key}” shares a key, label or alias with {owners[clash]}.")
        owners |= dict.fromkeys(factor.names, f"factor “{factor.key}”")
    return Rubric(name, factors, _text(table, "instructions", "The rubric"))


def rubric_to_dict(rubric: Rubric) -> dict[str, Any]:
    order = ["key", "label", "group", "question", "kind", "values", "direction", "harmful", "safe", "neutral"]
    factors = [
        {
            name: list(value) if isinstance(value, tuple) else value
            for name in [*order, "aliases", "captions", "anchors"]
            if (value := getattr(factor, name)) not in (None, "", ())
        }
        for factor in rubric.factors
    ]
    instructions = {"instructions": rubric.instructions} if rubric.instructions else {}
    return {"name": rubric.name, **instructions, "factors": factors}


def rubric_to_toml(rubric: Rubric) -> str:
    return tomli_w.dumps(rubric_to_dict(rubric), multiline_strings=True)


def _factor(entry: object, number: int) -> Factor:
    table = _table(entry, f"Factor {number}", {field.name for field in fields(Factor)})
    key = _text(table, "key", f"Factor {number}")
    if not re.fullmatch(r"[^\W\d_][\w.-]{0,63}", key):
        raise RubricError(f"Factor {number} needs a key of up to 64 letters, digits and _, a letter first.")
    where = f"Factor “{key}”"
    kind = _choice(table.get("kind"), "kind", get_args(Kind), where)
    values = _values(table.get("values"), kind, where)
    harmful = _subset(table.get("harmful", []), "harmful", values, where)
    others = [value for value in values if value not in harmful] if harmful else []
    safe = _subset(table.get("safe", others), "safe", values, where)
    if set(harmful) & set(safe):
        raise RubricError(f"{where}: a value cannot be both harmful and safe.")
    neutral = _subset([table["neutral"]] if "neutral" in table else [], "neutral", values, where)
    direction = table.get("direction", _implied_direction(kind, values, harmful))
    return Factor(
        key=key,
        kind=kind,
        values=values,
        harmful=harmful,
        safe=safe,
        neutral=neutral[0] if neutral else None,
        direction=_choice(direction, "direction", get_args(Direction), where),
        label=_text(table, "label", where) or key.replace("_", " ").capitalize(),
        question=_text(table, "question", where),
        group=_text(table, "group", where),
        aliases=_texts(table, "aliases", where),
        captions=_texts(table, "captions", where, count=len(values)),
        anchors=_texts(table, "anchors", where, count=len(values)),
    )


def _implied_direction(kind: Kind, values: tuple[Value, ...], harmful: tuple[Value, ...]) -> Direction:
    if kind != "ordinal":
        return "none"
    highest = values[-1] if isinstance(values[0], str) else max(values, key=float)
    return "lower_is_better" if highest in harmful else "higher_is_better"


def _values(values: object, kind: Kind, where: str) -> tuple[Value, ...]:
    least, most = (1, MAX_LABELS) if kind == "multilabel" else (2, MAX_VALUES)
    if not isinstance(values, list) or not least <= len(values) <= most:
        raise RubricError(f"{where} needs a list of {least} to {most} values.")
    numbers = all(
        type(value) in (int, float) and abs(value) < 1e9 and math.isfinite(value) for value in values
    )
    if not numbers and not all(_is_text(value) and value == value.strip() and value for value in values):
        raise RubricError(f"{where}: the values must be all numbers, or all words without outer spaces.")
    if len({value if numbers else spelling(value) for value in values}) < len(values):
        raise RubricError(f"{where}: a value is listed twice.")
    if numbers and kind == "ordinal" and values not in (sorted(values), sorted(values, reverse=True)):
        raise RubricError(f"{where}: the values of an ordinal factor must be in order.")
    reserved = {fold(CANNOT_JUDGE), fold(NO_LABELS)} if kind == "multilabel" else {fold(CANNOT_JUDGE)}
    for value in map(str, values):
        if fold(value) in reserved or (kind == "multilabel" and LABEL_SEPARATOR in value):
            raise RubricError(
                f"{where}: “{value}” has a meaning of its own in answers and cannot be a value."
            )
    return tuple(values)


def _subset(chosen: object, name: str, values: tuple[Value, ...], where: str) -> tuple[Value, ...]:
    if not isinstance(chosen, list) or any(value not in values for value in chosen):
        raise RubricError(f"{where}: “{name}” can hold only the factor's own values.")
    return tuple(value for value in values if value in chosen)


def _table(data: object, where: str, known: set[str]) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise RubricError(f"{where} must be a table of settings.")
    if unknown := sorted(data.keys() - known):
        raise RubricError(f"{where}: “{unknown[0]}” is not a setting. There are: {', '.join(sorted(known))}.")
    return data


def _choice(given: object, name: str, choices: tuple[str, ...], where: str) -> Any:
    for choice in choices:
        if isinstance(given, str) and fold(given) == fold(choice):
            return choice
    raise RubricError(f"{where}: “{name}” must be one of {', '.join(choices)}.")


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _text(table: dict[str, Any], name: str, where: str) -> str:
    value = table.get(name, "")
    if not _is_text(value):
        raise RubricError(f"{where}: “{name}” must be text.")
    return value.strip()


def _texts(table: dict[str, Any], name: str, where: str, count: int | None = None) -> tuple[str, ...]:
    texts = table.get(name, [])
    if not isinstance(texts, list) or not all(map(_is_text, texts)):
        raise RubricError(f"{where}: “{name}” must be a list of texts.")
    if texts and count is not None and len(texts) != count:
        raise RubricError(f"{where}: “{name}” needs one entry for each of the {count} values.")
    return tuple(texts)
