import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotate import tasks
from annotate.domain.access import access_to
from annotate.domain.background import job_files, jobs
from annotate.domain.exporting import downloads, selection
from annotate.domain.exporting.files import write_export
from annotate.domain.exporting.options import ExportOptions, SplitPlan
from annotate.models import Job, JobFileChunk
from tests.support import cast
from tests.support.exports import exported

RATINGS = ExportOptions(table="ratings", format="jsonl", splits=SplitPlan(seed=2))


@pytest.fixture
def access(study, admin):
    rater = cast.make_annotator(study, "a")
    for item in cast.make_items(study, 3):
        cast.rate(study, rater, item)
    return access_to(admin, study.slug)


def test_a_job_stores_what_the_command_would_write_and_is_asked_for_once(access):
    job = downloads.request_export(access=access, options=RATINGS)
    assert downloads.request_export(access=access, options=RATINGS) == job
    tasks.run_job(job.pk)
    assert b"".join(job_files.read(job)) == exported(access.study, "ratings", splits=SplitPlan(seed=2))


def test_a_job_that_cannot_be_written_fails_with_the_reason(access):
    access.study.items.update(response="x" * 40_000)
    job = downloads.request_export(access=access, options=ExportOptions(table="ratings", format="xlsx"))
    tasks.run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.chunks.count()) == ("failed", 0)
    assert "32,767 characters" in job.error


def test_files_are_discarded_after_a_week(access):
    tasks.run_job(downloads.request_export(access=access, options=RATINGS).pk)
    job_files.discard_old_file()
    assert JobFileChunk.objects.exists()
    Job.objects.update(created_at=timezone.now() - timedelta(days=8))
    job_files.discard_old_file()
    assert not JobFileChunk.objects.exists()


def test_many_responses_to_one_prompt_are_not_quick_to_pair(study):
    cast.make_items(study, 101, per_prompt=101)
    assert downloads.is_quick(study, RATINGS)
    assert not downloads.is_quick(study, ExportOptions(table="preferences"))


@pytest.mark.django_db(transaction=True)
def test_an_export_sees_one_moment_while_raters_go_on_saving(access, monkeypatch):
    monkeypatch.setattr(selection, "CHUNK_ITEMS", 1)
    study, file = access.study, io.BytesIO()

    def rate_the_last_item(done):
        cast.rate(study, cast.make_annotator(study, f"late {done}"), study.items.get(key="3"))
        connection.close()

    with ThreadPoolExecutor(1) as other:
        write_export(
            study=study,
            options=RATINGS,
            file=file,
            render_report=str,
            on_progress=lambda done, total: other.submit(rate_the_last_item, done).result(),
        )
    assert [json.loads(line)["item"] for line in file.getvalue().splitlines()] == ["1", "2", "3"]
    assert study.ratings.count() == 6


@pytest.mark.django_db(transaction=True)
def test_a_running_job_reports_progress_and_can_be_cancelled(access, monkeypatch):
    monkeypatch.setattr(downloads, "PROGRESS_SECONDS", -1)
    monkeypatch.setattr(selection, "CHUNK_ITEMS", 1)
    report = jobs.report_progress

    def report_then_cancel(job, done, total):
        report(job, done, total)
        downloads.remove_export(job=Job.objects.get())

    monkeypatch.setattr(jobs, "report_progress", report_then_cancel)
    tasks.run_job(downloads.request_export(access=access, options=RATINGS).pk)
    assert Job.objects.values_list("state", "done", "total").get() == ("cancelled", 1, 3)
    assert not JobFileChunk.objects.exists()
