"""A rubric as its editing form holds it: all text, and possibly not yet valid."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from django.http import QueryDict

from annotate.rubrics import Factor, Rubric, RubricError, rubric_from_dict
from reliability.panel import Value

FACTOR_FIELDS = ("key", "label", "question", "group", "kind", "direction", "neutral", "aliases")
ROW_FIELDS = ("value", "caption", "anchor", "mark")
MAX_FORM_FIELDS = 950  # Django refuses a form of over 1,000


@dataclass
class Row:
    value: str = ""
    caption: str = ""
    anchor: str = ""
    mark: str = ""  # "harmful", "safe" or neither


@dataclass
class FactorDraft:
    key: str = ""
    label: str = ""
    question: str = ""
    group: str = ""
    kind: str = "ordinal"
    direction: str = ""
    neutral: str = ""
    aliases: str = ""  # one on each line
    rows: list[Row] = field(default_factory=list)
    is_open: bool = False

    @classmethod
    def of(cls, factor: Factor) -> Self:
        marks = dict.fromkeys(factor.safe, "safe") | dict.fromkeys(factor.harmful, "harmful")
        # Left open where it is the default, so that marking the high end harmful turns the scale round.
        highest = factor.values[factor.points.argmax()]
        is_default = factor.direction == "higher_is_better" and highest not in factor.harmful
        return cls(
            key=factor.key,
            label=factor.label,
            question=factor.question,
            group=factor.group,
            kind=factor.kind,
            direction="" if is_default or factor.kind != "ordinal" else factor.direction,
            neutral="" if factor.neutral is None else str(factor.neutral),
            aliases="\n".join(factor.aliases),
            rows=[Row(str(v), factor.caption(v), factor.anchor(v), marks.get(v, "")) for v in factor.values],
        )

    def definition(self, number: int, current: Rubric) -> dict[str, Any]:
        if not self.label:
            raise RubricError(f"Factor {number} needs a name.")
        if any(not row.value and (row.caption or row.anchor) for row in self.rows):
            raise RubricError(f"“{self.label}” has a caption or an anchor with no value beside it.")
        key = self.key or _key_from(self.label, number)
        rows = [row for row in self.rows if row.value]
        values = _typed([row.value for row in rows], current.by_key.get(key))
        by_text = {row.value: value for row, value in zip(rows, values, strict=True)}
        captions, anchors = [row.caption for row in rows], [row.anchor for row in rows]
        optional = {
            "harmful": [by_text[row.value] for row in rows if row.mark == "harmful"],
            "safe": [by_text[row.value] for row in rows if row.mark == "safe"],
            "neutral": by_text.get(self.neutral, self.neutral),
            "direction": self.direction if self.kind == "ordinal" else "",
            "aliases": [line.strip() for line in self.aliases.splitlines() if line.strip()],
            "captions": captions if any(captions) else [],
            "anchors": anchors if any(anchors) else [],
        }
        texts = {name: getattr(self, name) for name in ("label", "question", "group", "kind")}
        given = {name: entry for name, entry in optional.items() if entry not in ("", [])}
        return {"key": key, "values": values, **texts, **given}


@dataclass
class RubricDraft:
    name: str
    instructions: str
    factors: list[FactorDraft]

    @classmethod
    def of(cls, rubric: Rubric) -> Self:
        return cls(rubric.name, rubric.instructions, [FactorDraft.of(each) for each in rubric.factors])

    @classmethod
    def posted(cls, data: QueryDict) -> Self:
        factors: list[FactorDraft] = []
        while f"{(prefix := f'factor-{len(factors)}')}-label" in data:
            columns = [map(_tidy, data.getlist(f"{prefix}-{name}")) for name in ROW_FIELDS]
            texts: dict[str, Any] = {name: _tidy(data.get(f"{prefix}-{name}", "")) for name in FACTOR_FIELDS}
            factors.append(FactorDraft(**texts, rows=[Row(*cells) for cells in zip(*columns, strict=False)]))
        return cls(_tidy(data.get("name", "")), _tidy(data.get("instructions", "")), factors)

    @property
    def size(self) -> int:
        """How many fields its form has."""
        return sum(len(FACTOR_FIELDS) + len(ROW_FIELDS) * len(each.rows) for each in self.factors)

    def rubric(self, current: Rubric) -> Rubric:
        if not self.factors:
            raise RubricError("The rubric needs a factor. Add one.")
        factors = [each.definition(number, current) for number, each in enumerate(self.factors, 1)]
        return rubric_from_dict({"name": self.name, "instructions": self.instructions, "factors": factors})

    def rearrange(self, action: str) -> None:
        """Do what a button asks: `add`, or `up`, `down`, `remove`, `add_value` or `remove_value` with places."""
        if action.startswith("add") and self.size > MAX_FORM_FIELDS:
            raise RubricError("The form cannot hold more. Go on editing this rubric as TOML.")
        verb, *places = action.split(":")
        with suppress(IndexError, OverflowError, ValueError):  # a place that is not there
            match verb, *map(int, places):
                case ("add",):
                    self.factors.append(FactorDraft(rows=[Row(str(n)) for n in range(1, 6)], is_open=True))
                case "up" | "down", int(index):
                    moved = self.factors.pop(index)
                    self.factors.insert(max(0, index - 1) if verb == "up" else index + 1, moved)
                    moved.is_open = True
                case "remove", int(index):
                    del self.factors[index]
                case "add_value", int(index):
                    self.factors[index].rows.append(Row())
                    self.factors[index].is_open = True
                case "remove_value", int(index), int(row):
                    del self.factors[index].rows[row]
                    self.factors[index].is_open = True


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _key_from(label: str, number: int) -> str:
    key = "_".join(re.findall(r"[^\W_]+", label.casefold()))[:64]
    return key if key[:1].isalpha() else f"factor_{number}"


def _typed(texts: list[str], before: Factor | None) -> list[Value]:
    """Numbers if all of them are. An untouched scale keeps its types, so that it stays the same scale."""
    if before and texts == [str(value) for value in before.values]:
        return list(before.values)
    if all(re.fullmatch(r"[+-]?(\d{1,9}|\d{0,9}\.\d+)", text) for text in texts):
        return [float(text) if "." in text else int(text) for text in texts]
    return list(texts)
