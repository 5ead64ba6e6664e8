"""The entry point for Celery: `celery -A annotate worker` and `celery -A annotate beat`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotate.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # the checks would load every page into a worker

app = Celery("dissensus", include=["annotate.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
