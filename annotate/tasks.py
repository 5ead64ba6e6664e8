"""Celery tasks. Each takes an id, claims its work in the database and is safe to run twice."""

from collections.abc import Callable

from celery import shared_task

from annotate.domain import jobs, snapshots, worker_pulse
from annotate.models import Job

# A job's kind -> its queue, and the domain function that does it.
JOB_KINDS: dict[str, tuple[str, Callable[[Job], None]]] = {}


@shared_task
def sweep() -> None:
    """Send the workers whatever the database says is due."""
    worker_pulse.record()
    for study_id in snapshots.take_due():
        recompute.delay(study_id)
    for job in jobs.take_due():
        run_job.apply_async([job.pk], queue=JOB_KINDS[job.kind][0])


@shared_task
def recompute(study_id: int) -> None:
    snapshots.recompute_if_unclaimed(study_id)


@shared_task
def run_job(job_id: int) -> None:
    if job := jobs.claim(job_id):
        jobs.run(job, JOB_KINDS[job.kind][1])
