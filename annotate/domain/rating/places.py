"""Whether an item has room for another rater."""

from collections.abc import Collection

from django.db import connection
from django.utils import timezone

from annotate.models import Annotator, Assignment, FollowUp, Purpose, Study

# Who holds each item's places, and under which framework. In SQL, since it runs in every save.
_HOLDERS = """
    SELECT r.item_id, d.framework_id FROM annotate_rating r
      JOIN annotate_annotator a ON a.id = r.annotator_id
      JOIN annotate_declaration d ON d.id = r.declaration_id
     WHERE r.item_id IN ({items}) AND r.round = 1 AND r.is_current AND r.purpose = 'main' AND a.kind = 'human'
    UNION ALL
    SELECT s.item_id, d.framework_id FROM annotate_assignment s
      JOIN annotate_annotator a ON a.id = s.annotator_id
      JOIN annotate_declaration d ON d.id = a.declaration_id
     WHERE s.item_id IN ({items}) AND s.round = 1 AND s.state = 'leased' AND s.purpose = 'main'
       AND s.lease_ends_at > %s AND s.annotator_id <> %s
"""


def with_room(study: Study, rater: Annotator, item_ids: Collection[int]) -> set[int]:
    """Those of the items that could take this rater now. It is binding only under the study's lock."""
    target = study.raters_per_item
    if target is None or not item_ids:
        return set(item_ids)
    holders: dict[int, list[int]] = {item_id: [] for item_id in item_ids}
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(
            _HOLDERS.format(items=",".join(["%s"] * len(holders))), [*holders, *holders, now, rater.pk]
        )
        for item_id, framework_id in cursor.fetchall():
            holders[item_id].append(framework_id)
    if not study.distinct_frameworks:
        return {item_id for item_id, held in holders.items() if len(held) < target}
    offered = set(study.frameworks.filter(is_offered=True).values_list("pk", flat=True))
    own = framework_id_of(rater)
    # A framework gets a second place only when enough are left for every framework that has none.
    return {
        item_id
        for item_id, held in holders.items()
        if target - len(held) > (len(offered.difference(held)) if own in held else 0)
    }


def follow_up_has_room(follow_up: FollowUp, rater: Annotator) -> bool:
    if not follow_up.is_open or follow_up.framework_id not in (None, framework_id_of(rater)):
        return False
    others = follow_up.assignments.exclude(annotator=rater)
    leased = others.filter(state=Assignment.State.LEASED, lease_ends_at__gt=timezone.now())
    return leased.count() + others.filter(state=Assignment.State.DONE).count() < follow_up.wanted


def has_room(study: Study, rater: Annotator, assignment: Assignment) -> bool:
    if assignment.round > 1:
        return True
    if assignment.purpose == Purpose.FOLLOW_UP:
        return assignment.follow_up is not None and follow_up_has_room(assignment.follow_up, rater)
    return bool(with_room(study, rater, [assignment.item_id]))


def framework_id_of(rater: Annotator) -> int | None:
    return rater.declaration.framework_id if rater.declaration else None
