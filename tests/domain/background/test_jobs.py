from datetime import timedelta

import pytest
from django.utils import timezone

from annotate.domain.background import jobs
from annotate.domain.errors import Invalid
from annotate.models import Job


@pytest.fixture
def job(study):
    return jobs.create(study=study, kind="import", actor=None, parameters={})


def let_a_minute_pass():
    then = timezone.now() - timedelta(minutes=1)
    Job.objects.update(sent_at=then, heartbeat_at=then)


def test_a_job_is_sent_once_and_again_if_the_message_is_lost(job):
    assert (jobs.take_due(), jobs.take_due()) == ([job], [])
    let_a_minute_pass()
    assert jobs.take_due() == [job]


def test_only_one_worker_gets_a_job(job):
    assert (jobs.claim(job.pk), jobs.claim(job.pk)) == (job, None)


def test_a_worker_that_was_given_up_on_can_write_no_more(job):
    stalled = jobs.claim(job.pk)
    let_a_minute_pass()
    jobs.take_due()
    successor = jobs.claim(job.pk)
    with pytest.raises(jobs.JobStopped):
        jobs.report_progress(stalled, 1)
    jobs.run(successor, lambda job: jobs.report_progress(job, 2))
    assert (successor.state, successor.done) == ("done", 2)


def test_a_job_that_keeps_killing_its_worker_fails_visibly_and_can_be_retried(job):
    while jobs.claim(job.pk):
        let_a_minute_pass()
        jobs.take_due()
    job.refresh_from_db()
    assert (job.state, job.attempt, "stopped" in job.error) == ("failed", 3, True)
    jobs.submit(job)
    assert jobs.take_due() == [job]


@pytest.mark.parametrize(
    ("error", "shown"), [(Invalid("Row 3 is bad."), True), (KeyError("Row 3 is bad."), False)]
)
def test_only_refusals_are_quoted_to_users(job, error, shown):
    def work(job):
        raise error

    jobs.run(claimed := jobs.claim(job.pk), work)
    assert (claimed.state, "Row 3" in claimed.error) == ("failed", shown)


def test_one_kind_of_job_cannot_take_every_thread(study, settings):
    settings.JOBS_AT_ONCE = 2
    for kind in ("import", "import", "import", "export"):
        jobs.create(study=study, kind=kind, actor=None, parameters={})
    assert [job.kind for job in jobs.take_due()] == ["import", "import", "export"]
