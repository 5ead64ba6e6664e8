"""The entry point for Celery: `celery -A annotate worker` and `celery -A annotate beat`."""

import os
from pathlib import Path
from typing import Any

from celery import Celery, bootsteps, signals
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


def _touch_alive_file(**_: object) -> None:
    Path(os.environ["DISSENSUS_ALIVE_FILE"]).touch()


class _ShowAlive(bootsteps.StartStopStep):
    """Runs only while the worker is connected to the broker and its loop turns."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    ticks: Any = None

    def start(self, consumer: Any) -> None:
        _touch_alive_file()
        self.ticks = consumer.timer.call_repeatedly(10, _touch_alive_file)

    def stop(self, consumer: Any) -> None:
        if self.ticks:
            self.ticks.cancel()


if os.environ.get("DISSENSUS_ALIVE_FILE"):  # for a container's health check
    app.steps["consumer"].add(_ShowAlive)
    signals.after_task_publish.connect(_touch_alive_file, sender="annotate.tasks.sweep")  # beat
