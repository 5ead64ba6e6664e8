"""Rows that an import has written but not yet published."""

from typing import ClassVar, Self, TypeVar

from django.db import models

M = TypeVar("M", bound=models.Model)


class PublishedManager(models.Manager[M]):
    def get_queryset(self) -> models.QuerySet[M]:
        return super().get_queryset().filter(staged_in=None)


class Stageable(models.Model):
    """A large import commits in chunks and clears `staged_in` at the end; `objects` hides it until then."""

    # Each table has a partial index instead: a full one would tempt SQLite into using it for "IS NULL".
    staged_in = models.ForeignKey(
        "annotate.Job", models.DO_NOTHING, null=True, related_name="+", db_index=False
    )

    objects: ClassVar[PublishedManager[Self]] = PublishedManager()
    with_staged: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


def staged_index(name: str) -> models.Index:
    return models.Index(fields=["staged_in"], condition=models.Q(staged_in__isnull=False), name=name)
