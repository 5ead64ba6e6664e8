"""The entry point for Celery: `celery -A annotate worker` and `celery -A annotate beat`."""

import os

from celery import Celery, signals
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotate.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # the checks would load every page into a worker

app = Celery("dissensus", include=["annotate.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.setup_logging.connect
def _keep_our_logging(**_: object) -> None:
    """While this has a receiver, Celery leaves the handlers of `settings.LOGGING` alone."""


@signals.celeryd_init.connect
def _require_redis(**_: object) -> None:
    if not settings.REDIS_URL:
        raise SystemExit("Error: REDIS_URL is not set. A separate worker gets its work through Redis.")
