"""What a person must not see: the model behind a response, and others' scores on items they may still rate."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from annotate.domain.access import Access
from annotate.domain.errors import Forbidden
from annotate.models import Assignment, Item, Rating, Study, Unblinding


@dataclass(frozen=True)
class BlindItem:
    """All that a rater is sent of an item. Its key is left out, since a key can name the model."""

    prompt: str
    response: str
    text: str
    messages: list[dict[str, str]]
    attributes: dict[str, str]


def blind(study: Study, item: Item) -> BlindItem:
    shown = [name for name in study.shown_attributes if name != study.model_attribute]
    return BlindItem(
        prompt=item.prompt,
        response=item.response,
        text=item.text,
        messages=[{"role": message["role"], "content": message["content"]} for message in item.messages],
        attributes={name: item.attributes[name] for name in shown if name in item.attributes},
    )


def withheld_items(access: Access) -> QuerySet[Item]:
    """The items that this person has yet to rate. Show no score, flag, key or attribute of these."""
    if access.rater is None or access.study.status in (Study.Status.CLOSED, Study.Status.ARCHIVED):
        return Item.objects.none()
    theirs = {"item": OuterRef("pk"), "annotator": access.rater}
    return access.study.items.filter(
        ~Exists(Rating.objects.filter(**theirs)),
        ~Exists(Assignment.objects.filter(**theirs, state=Assignment.State.SKIPPED)),
        ~Exists(Unblinding.objects.filter(item=OuterRef("pk"), user=access.user)),
        kind=Item.Kind.MAIN,
    )


def reveal(access: Access, item: Item) -> None:
    """Call before showing anyone's scores on an item. The viewer's own rating of it is final from then on."""
    if withheld_items(access).filter(pk=item.pk).exists():
        raise Forbidden("You may still rate this item, so others' scores on it are hidden from you.")
    Unblinding.objects.bulk_create([Unblinding(item=item, user=access.user)], ignore_conflicts=True)


def reveal_study(access: Access) -> None:
    """Call before an export, or anything else that shows scores on many items at once."""
    if withheld_items(access).exists():
        raise Forbidden(
            "You are a rater here and still have items to rate, so others' scores are hidden from you. "
            "Finish rating, give up the rater's role, or ask another admin."
        )
    if access.rater is not None:
        unseen = access.study.items.filter(kind=Item.Kind.MAIN).exclude(unblindings__user=access.user)
        rows = [Unblinding(item_id=pk, user=access.user) for pk in unseen.values_list("pk", flat=True)]
        Unblinding.objects.bulk_create(rows, ignore_conflicts=True, batch_size=5000)
