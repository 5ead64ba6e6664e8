"""The child process of `dissensus serve`: a Celery worker and beat that end with their parent."""

import os
import sys
import threading

import django
from celery.beat import EmbeddedService, Scheduler
from django.conf import settings

from annotate.celery import app


def _exit_with_parent() -> None:
    # The parent holds the other end of this pipe, so it closes however the parent ends.
    sys.stdin.buffer.read()
    os._exit(0)


def main() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    django.setup()
    app.set_default()
    if hasattr(os, "nice"):
        os.nice(5)  # a rater's save comes before a recompute
    worker = app.WorkController(
        pool_cls="threads", concurrency=settings.EMBEDDED_THREADS, without_heartbeat=True
    )
    EmbeddedService(app, thread=True, scheduler_cls=Scheduler).start()
    worker.start()


if __name__ == "__main__":
    main()
