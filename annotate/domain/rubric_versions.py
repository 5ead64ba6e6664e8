"""A study's rubric over time."""

from functools import lru_cache

from annotate.models import RubricVersion, Study
from annotate.rubrics import Rubric


def rubric_of(study: Study, number: int | None = None) -> Rubric:
    """The rubric in force, or an earlier version of it."""
    return _load(study.pk, study.seed, number or study.rubric_number)


@lru_cache(maxsize=256)
def _load(study_id: int, seed: int, number: int) -> Rubric:
    # Versions never change. The seed tells apart studies that had the same id in a replaced database.
    return RubricVersion.objects.get(study_id=study_id, number=number).rubric
