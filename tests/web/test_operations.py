from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.db import OperationalError
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotate import tasks
from annotate.domain.background import jobs, worker_pulse
from annotate.domain.model_runs import control, drafts
from annotate.domain.statistics import snapshots
from annotate.llm import Parameters
from annotate.models import Job
from annotate.web import operations
from tests.llm.server import endpoint, error  # noqa: F401
from tests.support import cast
from tests.support.browser import check_screen, sign_in


@pytest.fixture
def operator(db):
    return cast.make_user("operator", is_operator=True)


def make_job(study, state, **fields):
    return jobs.create(study=study, kind="export", actor=None, parameters={}, state=state, **fields)


def failed_job(study, **fields):
    return make_job(
        study, Job.State.FAILED, error="The <b>disk</b> is full.", finished_at=timezone.now(), **fields
    )


def text_of(response):
    return " ".join(BeautifulSoup(response.content, "html.parser").main.get_text(" ").split())


def test_health_needs_no_worker_but_says_whether_there_is_one(client, db):
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json()) == (200, {"database": "ok", "workers": "silent"})
    worker_pulse.record()
    assert client.get("/healthz").json()["workers"] == "running"


def test_health_fails_without_the_database(client, db, monkeypatch):
    def fail():
        raise OperationalError

    monkeypatch.setattr(worker_pulse, "last_seen", fail)
    assert client.get("/healthz").status_code == 503


def test_health_fails_until_the_database_is_upgraded(client, db):
    operations._require_current_schema.cache_clear()
    MigrationRecorder.Migration.objects.filter(app="annotate").delete()
    reply = client.get("/healthz")
    assert (reply.status_code, reply.json()) == (503, {"database": "of another version"})


def test_status_shows_lag_stale_figures_and_failures(study, operator):
    snapshots.recompute(study.pk)
    worker_pulse.record()
    client = cast.client_of(operator)
    assert b'href="/status/"' in client.get("/").content
    assert "Every study's figures are up to date" in text_of(client.get("/status/"))
    rater = cast.make_annotator(study, "A")
    for item in cast.make_items(study, 2):
        cast.rate(study, rater, item)
    make_job(study, Job.State.PENDING, created_at=timezone.now() - timedelta(minutes=2))
    failed_job(study)
    page = text_of(client.get("/status/"))
    for shown in ("2 changes since", "waited for over a minute", "The <b>disk</b> is full.", "Failed jobs 1"):
        assert shown in page


def test_only_the_operator_retries_and_only_a_failed_background_job(study, admin, operator):
    failed, of_a_command = failed_job(study), failed_job(study, in_background=False)
    draft = make_job(study, Job.State.DRAFT)
    assert cast.client_of(admin).post(f"/status/jobs/{failed.pk}/retry/").status_code == 403
    assert not jobs.take_due()
    for job in (failed, of_a_command, draft):
        cast.client_of(operator).post(f"/status/jobs/{job.pk}/retry/")
    assert jobs.take_due() == [failed]


def test_retrying_a_model_run_is_recorded(study, operator, endpoint):  # noqa: F811
    cast.make_items(study, 1)
    endpoint.respond = lambda request: error(401)
    run = drafts.draft_annotation(
        study=study,
        actor=None,
        models=["local/small"],
        conditions=["neutral"],
        parameters=Parameters(max_tokens=9),
    )
    control.start(run=run, actor=None)
    tasks.run_job(run.job.pk)
    cast.client_of(operator).post(f"/status/jobs/{run.job.pk}/retry/")
    assert jobs.take_due() == [run.job]
    assert study.events.filter(action="model_run.started", actor_id=operator.pk).count() == 1


@pytest.mark.browser
def test_the_screen(page, live_server, study, operator):
    failed_job(study)
    make_job(study, Job.State.RUNNING, done=30, total=120, heartbeat_at=timezone.now(), interruptions=1)
    sign_in(page, live_server, operator)
    page.goto(live_server.url)
    page.get_by_role("link", name="System status").click()
    page.get_by_text("No worker is answering").wait_for()
    check_screen(page, "status")
    page.get_by_role("button", name="Try again").click()
    page.get_by_text("No job has failed").wait_for()
