"""How long the queue's sync holds a study's lock, and the reviewer's pages, with thousands of flags.

python -m benchmarks.review_queue
"""

import os
import tempfile
import time
from collections.abc import Callable

import django

ITEMS, FLAGGED, REVIEWED = 20_000, 5_000, 1_000
TARGET_MS = 250


def timed(label: str, action: Callable[[], object]) -> None:
    started = time.process_time()
    action()
    print(f"{label}: {1000 * (time.process_time() - started):.0f} ms of CPU (target: {TARGET_MS})")


def measure() -> None:
    django.setup()
    from django.db import transaction

    from annotate.domain import database
    from annotate.domain.review import escalations
    from annotate.models import Rating
    from reliability.escalation import Flag
    from tests.support import cast, reviewing

    database.prepare_database()
    study = cast.make_study()
    items, reviewer = cast.make_items(study, ITEMS), cast.make_member(study, "reviewer", "reviewer")
    for framework in reviewing.FRAMEWORKS:
        rater = cast.make_annotator(study, framework, framework)
        same = {"study": study, "annotator": rater, "declaration": rater.declaration, "rubric_number": 1}
        Rating.objects.bulk_create(Rating(item=item, answers=cast.answers(study), **same) for item in items)

    def sync(order: list) -> None:
        flags = {item.pk: Flag(0, "harm", "harm_severity", 0.5, "Judged harmful.") for item in order}
        with database.writing(study):
            escalations.sync(study, flags)

    flagged = items[:FLAGGED]
    sync(flagged)
    with transaction.atomic():
        for item in flagged[:REVIEWED]:
            reviewing.review(study, reviewer, item)
    print(f"{ITEMS:,} items with 3 ratings each; {FLAGGED:,} flagged, {REVIEWED:,} of them reviewed")
    timed("Sync, nothing changed", lambda: sync(flagged))
    cast.rate(study, cast.make_annotator(study, "late"), flagged[0])
    timed("Sync, a new flag on top and one item reopened", lambda: sync([items[-1], *flagged]))
    client = cast.client_of(reviewer)
    for name, args in (("queue", []), ("review_item", [flagged[-1]])):
        address = reviewing.url(name, study, *args)
        assert client.get(address, SERVER_NAME="localhost").status_code == 200
        timed(f"Page {name}", lambda address=address: client.get(address, SERVER_NAME="localhost"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"DISSENSUS_HOME": folder, "DJANGO_SETTINGS_MODULE": "annotate.settings"}
        measure()
