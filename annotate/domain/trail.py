"""The audit trail. Recording an event is also how a study's statistics come due."""

import json
from datetime import UTC
from typing import Any

from django.db import connection
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotate.models import AuditEvent, Study, User


def record(study: Study, actor: User | None, action: str, *, recompute: bool = False, **details: Any) -> None:
    """Add an event, inside the transaction of the change itself. `actor` is None for commands and workers.

    Pass `recompute` when the change can alter the report or the queue.
    """
    if not connection.in_atomic_block:
        raise RuntimeError("An audit event belongs in the transaction of its change.")
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE annotate_study SET trail_length = trail_length + 1, data_version = data_version + %s"
            " WHERE id = %s RETURNING trail_length, data_version",
            [int(recompute), study.pk],
        )
        study.trail_length, study.data_version = cursor.fetchone()
    event = AuditEvent(
        study_id=study.pk,
        sequence=study.trail_length,
        at=timezone.now(),
        actor_id=actor.pk if actor else None,
        action=action,
        details=details,
    )
    event.seal = seal(event)
    event.save(force_insert=True)


def seal(event: AuditEvent, secret: str | None = None) -> str:
    """A keyed digest of the event and its place: without the secret key, no edit or gap can be covered up."""
    at = event.at.astimezone(UTC).isoformat()
    content = json.dumps(
        [event.study_id, event.sequence, at, event.actor_id, event.action, event.details], sort_keys=True
    )
    return salted_hmac("audit-trail", content, secret, algorithm="sha256").hexdigest()
