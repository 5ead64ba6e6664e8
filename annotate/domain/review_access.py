"""What a reviewer may see and touch, above all one who also rates."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q, QuerySet

from annotate.domain import blinding, trail
from annotate.domain.access import Access
from annotate.domain.database import writing
from annotate.domain.errors import Conflict, Invalid, NotFound
from annotate.models import Item, Role, Study, Unblinding

MAX_TEXT = 5000


def main_item(study: Study, pk: int) -> Item:
    if item := study.items.filter(pk=pk, kind=Item.Kind.MAIN).first():
        return item
    raise NotFound("There is no such item.")


def is_rating(access: Access) -> bool:
    """Whether this person can still give or correct ratings here."""
    is_over = access.study.status in (Study.Status.CLOSED, Study.Status.ARCHIVED)
    return access.rater is not None and not is_over


def visible(access: Access, path: str = "item") -> Q:
    """A filter for rows whose item is at `path`. Even a flag hints at scores, so a rater's must be final."""
    if not is_rating(access):
        return Q()
    return Q(**{f"{path}__in": Unblinding.objects.filter(user=access.user).values("item_id")})


def correctable_items(access: Access) -> QuerySet[Item]:
    """The items that this person has dealt with as a rater, and can still go back to."""
    if not is_rating(access):
        return Item.objects.none()
    unseen = access.study.items.filter(kind=Item.Kind.MAIN).exclude(visible(access, "pk"))
    return unseen.exclude(pk__in=blinding.withheld_items(access).values("pk"))


def make_final(*, access: Access, item: Item | None = None) -> None:
    """Give up correcting one item, or every item rated so far, in order to review it."""
    access.require(Role.REVIEWER)
    with writing(access.study):
        items = correctable_items(access).filter(Q(pk=item.pk) if item else Q())
        rows = [Unblinding(item_id=pk, user=access.user) for pk in items.values_list("pk", flat=True)]
        if rows:
            Unblinding.objects.bulk_create(rows, 5000, ignore_conflicts=True)
            trail.record(access.study, access.user, "rating.made_final", count=len(rows))


@contextmanager
def reviewing(access: Access, item: Item | None = None) -> Iterator[None]:
    """The transaction of every change that a reviewer makes."""
    access.require(Role.REVIEWER)
    if item and (item.study_id, item.kind) != (access.study.pk, Item.Kind.MAIN):
        raise NotFound("There is no such item.")
    refuse_if_archived(access.study)
    with writing(access.study):
        if item:
            blinding.reveal(access, item)
        yield


def refuse_if_archived(study: Study) -> None:
    if study.status == Study.Status.ARCHIVED:
        raise Conflict("This study is archived, so nothing in it can change.")


def required_text(field: str, text: str, *, if_blank: str, limit: int = MAX_TEXT) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise Invalid(fields={field: if_blank})
    if len(text) > limit or "\0" in text:
        raise Invalid(fields={field: f"Use at most {limit:,} characters of plain text."})
    return text
