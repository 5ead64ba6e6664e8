"""An audit's figures as text."""

from collections.abc import Mapping
from typing import Any

from annotate.llm import Outcome

Json = Mapping[str, Any]

UNUSABLE = (Outcome.REFUSED, Outcome.UNPARSEABLE, Outcome.TRUNCATED, Outcome.EMPTY)


def percent(figure: Json) -> str:
    return _with_interval(figure, "{:.1%}")


def decimal(figure: Json) -> str:
    return _with_interval(figure, "{:z.2f}")


def points(figure: Json) -> str:
    """A difference of shares, in percentage points."""
    return _with_interval(figure, "{:+z.1f}", 100)


def unusable_counts(replies: Json) -> str:
    return ", ".join(f"{replies[outcome]:,} {outcome}" for outcome in UNUSABLE if replies.get(outcome))


def _with_interval(figure: Json, form: str, scale: int = 1) -> str:
    if figure["value"] is None:
        return "undefined"
    value = form.format(figure["value"] * scale)
    if figure["low"] is None:
        return value
    return f"{value} [{form.format(figure['low'] * scale)}, {form.format(figure['high'] * scale)}]"
