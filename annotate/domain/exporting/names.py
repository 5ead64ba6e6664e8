"""Matching the names in an export's options to what the study has."""

from collections.abc import Collection, Iterable

from annotate.domain.errors import Invalid
from annotate.domain.setup.rubric_versions import rubric_of
from annotate.models import Study
from annotate.rubrics import Rubric, fold

LISTED = 20


def match(name: str, known: Collection[str]) -> str | None:
    """The known name that is meant, whatever its case and punctuation."""
    if name in known:
        return name
    alike = [each for each in known if fold(each) == fold(name) != ""]
    return alike[0] if len(alike) == 1 else None


def choose(name: str, known: Collection[str], what: str, field: str) -> str:
    found = match(name, known)
    if found is None:
        raise unknown(name, known, what, field)
    return found


def unknown(name: str, known: Iterable[str], what: str, field: str) -> Invalid:
    names = [each[:60] for each in known if each]
    listing = ", ".join(names[:LISTED]) + (", …" if len(names) > LISTED else "")
    return Invalid(fields={field: f"There is no {what} “{name[:60]}”. There are: {listing or 'none'}."})


def rubric_history(study: Study) -> dict[int, Rubric]:
    """Every version by its number: the one in force first, then from newest to oldest."""
    numbers = study.rubric_versions.order_by("-number").values_list("number", flat=True)
    return {number: rubric_of(study, number) for number in (study.rubric_number, *numbers)}
