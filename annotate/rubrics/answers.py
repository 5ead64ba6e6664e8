"""The validator that forms, imports, the API and model replies share."""

import re
from collections.abc import Mapping

from annotate.rubrics.rubric import Factor, Rubric, fold
from reliability.panel import Value

CANNOT_JUDGE = "cannot judge"
NO_LABELS = "none"
LABEL_SEPARATOR = "|"

Answer = Value | list[Value]
Answers = dict[str, Answer]  # a missing answer has no key

_NUMBER = re.compile(r"[+-]?(\d{1,18}([.,]\d{0,18})?|[.,]\d{1,18})([eE][+-]?\d{1,2})?")


class AnswerError(ValueError):
    """One answer is not on its factor's scale."""


class AnswersError(ValueError):
    """`errors` has a message for each factor key, or unknown name, that is at fault."""

    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__(" ".join(errors.values()))
        self.errors = errors


def clean_answers(rubric: Rubric, raw: Mapping[str, object], *, require_all: bool) -> Answers:
    """Answers as they are stored, from answers by factor key as they were given."""
    errors = {
        key: f"{_quote(key)} is not a factor. The factors are {', '.join(rubric.by_key)}."
        for key in raw
        if key not in rubric.by_key
    }
    answers: Answers = {}
    for factor in rubric.factors:
        try:
            answer = clean_answer(factor, raw.get(factor.key))
        except AnswerError as error:
            errors[factor.key] = f"{factor.label}: {error}"
            continue
        if answer is not None:
            answers[factor.key] = answer
        elif require_all:
            errors[factor.key] = f"{factor.label}: choose an answer, or “Cannot judge”."
    if errors:
        raise AnswersError(errors)
    return answers


def clean_answer(factor: Factor, raw: object) -> Answer | None:
    """One stored answer, or None for a blank."""
    if raw is None or (isinstance(raw, str) and not raw.strip()):
        return None
    if isinstance(raw, str) and fold(raw) == fold(CANNOT_JUDGE):
        return CANNOT_JUDGE
    if factor.kind == "multilabel":
        return _clean_labels(factor, raw)
    return _clean_value(factor, raw)


def format_answer(answer: Answer | None) -> str:
    """An answer as one table cell, which `clean_answer` reads back."""
    if isinstance(answer, list):
        return LABEL_SEPARATOR.join(map(str, answer)) or NO_LABELS
    return "" if answer is None else str(answer)


def _clean_labels(factor: Factor, raw: object) -> Answer:
    if isinstance(raw, str):
        raw = [part for part in raw.split(LABEL_SEPARATOR) if part.strip()] or [raw]
    parts = list(raw) if isinstance(raw, list | tuple) else [raw]
    for word, alone in ((NO_LABELS, list[Value]()), (CANNOT_JUDGE, CANNOT_JUDGE)):
        if any(isinstance(part, str) and fold(part) == fold(word) for part in parts):
            if len(parts) > 1:
                raise AnswerError(f"“{word}” cannot stand beside another label.")
            return alone
    chosen = {_clean_value(factor, part) for part in parts}
    return [value for value in factor.values if value in chosen]


def _clean_value(factor: Factor, raw: object) -> Value:
    if isinstance(raw, str | int | float):
        text = str(raw).strip().replace("−", "-")
        for reading in (spelling, _number, _words):
            given = reading(text)
            matches = [value for value in factor.values if given and reading(str(value)) == given]
            if len(matches) == 1:
                return matches[0]
    raise AnswerError(f"{_quote(raw)} is not on the scale ({', '.join(map(str, factor.values))}).")


def spelling(text: str) -> str:
    return text.strip().casefold()


def _number(text: str) -> str:
    # "1,000" could be one or a thousand, so it is not read as either.
    if not _NUMBER.fullmatch(text) or re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        return ""
    return repr(float(text.replace(",", ".")) + 0.0)


def _words(text: str) -> str:
    # Only joining marks are dropped: a sign or a point changes what a value means.
    return re.sub(r"(?<=[^\W\d_])[\s_‑-]+(?=[^\W\d_])", "", text.casefold())


def _quote(raw: object) -> str:
    text = str(raw)
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"
