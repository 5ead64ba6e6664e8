"""The answers in one row. Each distinct cell goes through the validator once."""

from collections.abc import Sequence
from typing import Any

from annotate.formats.layouts import options as layout
from annotate.formats.layouts.cells import CellError, as_text, parse_literal
from annotate.formats.layouts.checks import column_option
from annotate.formats.layouts.options import ImportOptions
from annotate.formats.layouts.peers import label_studio_answer
from annotate.formats.layouts.plan import Column, Plan, Role
from annotate.formats.reading.problems import Problem, excerpt, listing, printable, quote
from annotate.formats.reading.tables import is_blank
from annotate.rubrics import CANNOT_JUDGE, Answer, AnswerError, Answers, Factor, Rubric, clean_answer, fold

_TICKED = {"1", "1.0", "1,0", "true", "yes", "y", "x", "on", "checked", "✓", "✔"}
_UNTICKED = {"0", "0.0", "0,0", "false", "no", "n", "off", "unchecked"}
_OFTEN_MISSING = {"na", "nan", "null", "none", "missing", ""}
_MEMO_SIZE = 10_000


class Faults(Exception):
    """Cells of one row that cannot be read. The row's number is added by the caller."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = problems


def fault(column: Column, cell: object, cause: object) -> Problem:
    return Problem(printable(str(cause)), column=column.header, value=excerpt(cell))


class AnswerReader:
    """Reads answers under one version of the rubric."""

    def __init__(self, plan: Plan, rubric: Rubric, options: ImportOptions) -> None:
        self.plan = plan
        self.rubric = rubric
        self.missing = {word.strip().casefold() for word in options.missing}
        self.memos: dict[str, dict[str, Answer | None]] = {}
        self.keys: dict[str, str] = {}
        self.whole = [
            (column, column.index, column.target, self.memos.setdefault(column.target, {}))
            for column in plan.having(Role.ANSWER)
        ]
        self.labels: dict[str, list[Column]] = {}
        for column in plan.having(Role.LABEL):
            self.labels.setdefault(column.target, []).append(column)
        self.value, self.factor = plan.column("value"), plan.column("factor")

    def row(self, cells: Sequence[Any]) -> Answers:
        answers: Answers = {}
        problems: list[Problem] = []
        for column, index, key, memo in self.whole:
            cell = cells[index]
            try:
                answer = memo[cell] if type(cell) is str and cell in memo else self.cell(column, key, cell)
            except Faults as faults:
                problems += faults.problems
                continue
            if answer is not None:
                answers[key] = answer
        if problems:
            raise Faults(*problems)
        for key, columns in self.labels.items():
            if (answer := self._ticked(key, columns, cells)) is not None:
                answers[key] = answer
        if self.value and not is_blank(cells[self.value.index]):
            key = self._named_factor(cells)
            if (answer := self.cell(self.value, key, cells[self.value.index])) is not None:
                answers[key] = answer
        return answers

    def cell(self, column: Column, key: str, cell: Any) -> Answer | None:
        memo = self.memos.setdefault(key, {})
        spelling = cell if type(cell) is str else f"\0{cell!r}"  # True, 1 and "1" stay apart
        if spelling in memo:
            return memo[spelling]
        try:
            answer = self._clean(key, cell)
        except (AnswerError, CellError) as error:
            raise Faults(fault(column, cell, f"{error}{self._hint(column, cell)}")) from None
        if len(memo) < _MEMO_SIZE:
            memo[spelling] = answer
        return answer

    def _clean(self, key: str, cell: Any) -> Answer | None:
        if is_blank(cell) or as_text(cell).strip().casefold() in self.missing:
            return None
        factor = self._factor(key)
        try:
            return clean_answer(factor, cell if isinstance(cell, list) else as_text(cell))
        except AnswerError:
            if self.plan.layout == layout.LABEL_STUDIO:
                return clean_answer(factor, label_studio_answer(cell))
            if isinstance(cell, str) and isinstance(labels := parse_literal(cell), list):
                return clean_answer(factor, labels)
            raise

    def _factor(self, key: str) -> Factor:
        if key not in self.rubric.by_key:
            raise CellError(f"“{key}” belongs to another version of the rubric than this row.")
        return self.rubric.by_key[key]

    def _hint(self, column: Column, cell: object) -> str:
        if isinstance(cell, str) and len(cell) < 20 and fold(cell) in _OFTEN_MISSING:
            return f" If it means that no answer was given, use --missing={excerpt(cell.strip())}."
        if column.role == Role.RATER:
            return f" If the column is not a rater's, use {column_option(column.header, 'attribute')}."
        return ""

    def _named_factor(self, cells: Sequence[Any]) -> str:
        if self.factor is None:
            return self.plan.factor.key if self.plan.factor else ""
        name = str(cells[self.factor.index] or "")
        if name not in self.keys:
            if not (factor := self.rubric.find(name)):
                cause = f"{quote(name)} is not a factor. The factors are: {listing(self.rubric.by_key, 50)}."
                raise Faults(fault(self.factor, name, cause))
            self.keys[name] = factor.key
        return self.keys[name]

    def _ticked(self, key: str, columns: list[Column], cells: Sequence[Any]) -> Answer | None:
        """All blank is missing, and all unticked is the empty set."""
        ticked, answered = [], False
        for column in columns:
            cell = cells[column.index]
            word = "" if is_blank(cell) else str(cell).strip().casefold()
            if not word or word in self.missing:
                continue
            answered = True
            repeats_label = word == column.label.casefold()
            if word in _TICKED or (
                repeats_label and (word not in _UNTICKED or self.plan.layout == layout.POTATO)
            ):
                ticked.append(column.label)
            elif fold(word) == fold(CANNOT_JUDGE):
                ticked += [CANNOT_JUDGE] * (CANNOT_JUDGE not in ticked)
            elif word not in _UNTICKED:
                raise Faults(fault(column, cell, f"A label's column holds 1 or 0.{self._hint(column, cell)}"))
        factor = self.rubric.by_key.get(key)
        if factor and factor.kind == "multilabel":
            return self.cell(columns[0], key, ticked) if answered else None
        if len(ticked) > 1:
            raise Faults(Problem(f"“{key}” takes one answer, but {listing(ticked)} are ticked.", column=key))
        return self.cell(columns[0], key, ticked[0]) if ticked else None
