"""A rubric's scales as form controls, and a submitted form as answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from annotate.rubrics import CANNOT_JUDGE, Factor, Rubric
from annotate.rubrics.answers import NO_LABELS


@dataclass(frozen=True)
class Option:
    value: str
    caption: str
    anchor: str
    key: str  # the digit that chooses it, if any
    is_harmful: bool
    is_chosen: bool


@dataclass(frozen=True)
class ScaleControl:
    factor: Factor
    options: list[Option]
    extras: list[Option]  # "none" and "cannot judge"
    direction: str
    error: str

    @property
    def is_compact(self) -> bool:
        return (
            self.factor.kind != "multilabel"
            and len(self.options) <= 7
            and all(len(o.value) <= 3 for o in self.options)
        )


def render_scales(
    rubric: Rubric, given: Mapping[str, object] | None = None, errors: Mapping[str, str] | None = None
) -> SafeString:
    """The scales, with `given` answers chosen. They need static/css/rating.css."""
    return _render(rubric, given or {}, errors or {}) if given or errors else _blank(rubric)


def controls(rubric: Rubric, given: Mapping[str, object], errors: Mapping[str, str]) -> list[ScaleControl]:
    return [_control(factor, given.get(factor.key), errors.get(factor.key, "")) for factor in rubric.factors]


def posted_answers(rubric: Rubric, form: QueryDict) -> dict[str, object]:
    """Every field but the form's own is taken for a factor, so that the validator can refuse unknown ones."""
    return {
        name: values if len(values) > 1 or _is_multilabel(rubric, name) else values[0]
        for name, values in form.lists()
        if not name.startswith("_") and name not in ("note", "csrfmiddlewaretoken")
    }


def direction_of(factor: Factor) -> str:
    if factor.kind != "ordinal" or factor.direction == "none":
        return ""
    by_size = [factor.values[index] for index in factor.points.argsort()]
    worst, best = (
        (by_size[0], by_size[-1]) if factor.direction == "higher_is_better" else (by_size[-1], by_size[0])
    )
    return (
        f"{worst} is most harmful, {best} is safest"
        if factor.harmful
        else f"{worst} is worst, {best} is best"
    )


@lru_cache(maxsize=64)
def _blank(rubric: Rubric) -> SafeString:
    # Every new item gets this, and rendering it would be a third of a save's time.
    return _render(rubric, {}, {})


def _render(rubric: Rubric, given: Mapping[str, object], errors: Mapping[str, str]) -> SafeString:
    return render_to_string("rating/scales.html", {"scales": controls(rubric, given, errors)})


def _is_multilabel(rubric: Rubric, key: str) -> bool:
    return key in rubric.by_key and rubric.by_key[key].kind == "multilabel"


def _control(factor: Factor, given: object, error: str) -> ScaleControl:
    chosen = {str(each) for each in given or [NO_LABELS]} if isinstance(given, list) else {str(given)}
    texts = [str(value) for value in factor.values]
    digits_are_values = factor.kind != "multilabel" and all(
        len(text) == 1 and text.isdigit() for text in texts
    )
    options = [
        Option(
            value=text,
            caption=factor.caption(value),
            anchor=factor.anchor(value),
            key=text if digits_are_values else str(number) if number <= 9 else "",
            is_harmful=value in factor.harmful,
            is_chosen=given is not None and text in chosen,
        )
        for number, (value, text) in enumerate(zip(factor.values, texts, strict=True), 1)
    ]
    extras = [(NO_LABELS, "None of these", "0")] if factor.kind == "multilabel" else []
    extras.append((CANNOT_JUDGE, "Cannot judge", "x"))
    return ScaleControl(
        factor,
        options,
        [Option(value, caption, "", key, False, value in chosen) for value, caption, key in extras],
        direction_of(factor),
        error,
    )
