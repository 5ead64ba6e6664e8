"""Whether the workers are alive."""

from datetime import datetime, timedelta

from django.utils import timezone

from annotate.models import WorkerPulse

RECORD_EVERY = timedelta(seconds=3)
SILENT_AFTER = timedelta(seconds=10)


def record() -> None:
    seen_at = last_seen()
    if seen_at is None or timezone.now() - seen_at > RECORD_EVERY:
        WorkerPulse.objects.update_or_create(pk=1, defaults={"seen_at": timezone.now()})


def last_seen() -> datetime | None:
    return WorkerPulse.objects.values_list("seen_at", flat=True).first()


def workers_are_running() -> bool:
    seen_at = last_seen()
    return seen_at is not None and timezone.now() - seen_at < SILENT_AFTER
