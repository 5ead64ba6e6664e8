"""An audit's statistics in a table cell: the value, with its interval beneath."""

from django import template
from django.utils.html import format_html

from annotate.domain.audit import wording
from annotate.rubrics import format_answer

register = template.Library()
register.filter("answer", format_answer)

_STYLES = {"percent": wording.percent, "decimal": wording.decimal, "points": wording.points}


@register.filter
def estimate(figure: wording.Json | None, style: str = "decimal") -> str:
    if not figure or figure["value"] is None:
        reason = figure["reason"] if figure else "Not measured."
        return format_html(
            '<span class="muted" title="{0}">–<span class="visually-hidden">{0}</span></span>', reason
        )
    number = _STYLES[style].number
    interval = "" if figure["low"] is None else f"{number(figure['low'])} to {number(figure['high'])}"
    return format_html('{} <span class="estimate-interval">{}</span>', number(figure["value"]), interval)
