import io
import json
import zipfile

import pytest
from django.urls import reverse

from annotate import tasks
from annotate.domain.exporting import downloads
from annotate.models import Job
from tests.support import cast
from tests.support.browser import check_screen, sign_in

PAGE = "/studies/pilot/export/"


@pytest.fixture
def items(study):
    made, rater = cast.make_items(study, 4, per_prompt=2), cast.make_annotator(study, "a")
    for score, item in enumerate(made, 2):
        cast.rate(study, rater, item, score)
    return made


def content(response):
    return b"".join(response.streaming_content)


def test_a_small_table_downloads_at_once_with_its_filters(study, admin, items):
    form = {"table": "distributions", "format": "jsonl", "factors": ["empathy"], "attribute_1": ["avoidance"]}
    response = cast.client_of(admin).post(PAGE, form)
    assert response["Content-Disposition"] == 'attachment; filename="pilot-distributions.jsonl"'
    assert "no-store" in response["Cache-Control"]
    assert [(row["item"], row["value"]) for row in map(json.loads, content(response).splitlines())] == [
        ("3", "4"),
        ("4", "5"),
    ]
    assert study.events.get(action="export.requested").actor_id == admin.pk


def test_a_large_table_is_prepared_by_a_worker(study, admin, items, monkeypatch):
    monkeypatch.setattr(downloads, "QUICK_ROWS", 3)
    client = cast.client_of(admin)
    assert "No worker is running" in client.post(PAGE, {"table": "ratings"}, follow=True).text
    job = Job.objects.get()
    address = reverse("export_download", args=["pilot", job.pk])
    assert client.get(address).status_code == 409
    tasks.run_job(job.pk)
    assert address in client.get(reverse("recent_exports", args=["pilot"])).text
    assert content(client.get(address)).count(b"Response") == 4
    assert study.events.get(action="export.downloaded").details["job"] == job.pk

    other = cast.make_member(cast.make_study("other"), "elsewhere", "admin")
    assert cast.client_of(other).get(reverse("export_download", args=["other", job.pk])).status_code == 404
    client.post(reverse("export_remove", args=["pilot", job.pk]))
    assert client.get(address).status_code == 404


def test_an_admin_who_may_still_rate_gets_nothing(study, admin, items):
    cast.client_of(admin).post(PAGE, {"table": "bundle"})
    tasks.run_job((job := Job.objects.get()).pk)
    both = cast.make_member(study, "both", "admin", "rater")
    client = cast.client_of(both)
    assert "secret-model" not in client.get(PAGE).text
    assert client.post(PAGE, {"table": "ratings"}).status_code == 403
    assert client.get(reverse("export_download", args=["pilot", job.pk])).status_code == 403

    for item in items:
        cast.rate(study, both, item)
    assert content(client.post(PAGE, {"table": "ratings"})).count(b"Response") == 8
    assert both.unblindings.count() == 4


def test_only_admins_export(rater, reviewer, outsider, items):
    replies = [cast.client_of(user).post(PAGE, {"table": "ratings"}) for user in (rater, reviewer, outsider)]
    assert [reply.status_code for reply in replies] == [403, 403, 404]


@pytest.mark.browser
def test_the_export_screen(page, live_server, study, admin):
    sign_in(page, live_server, admin)
    page.goto(live_server.url + PAGE)
    check_screen(page, "export-empty")
    rater = cast.make_annotator(study, "a")
    for item in cast.make_items(study, 4):
        cast.rate(study, rater, item)
    page.reload()
    check_screen(page, "export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert download.value.path().read_text().startswith("item,factor,framework,value,count,share")

    page.get_by_label("Release bundle").check()
    page.get_by_text("Train, validation and test splits").click()
    page.get_by_label("Shares of train").fill("80/30")
    page.get_by_role("button", name="Export").click()
    assert "add up to 100" in page.get_by_role("alert").inner_text()
    page.get_by_label("Shares of train").fill("50/25/25")
    page.locator("summary", has_text="Risk").click()
    page.get_by_label("avoidance").check()
    check_screen(page, "export-error")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("progressbar").wait_for()
    tasks.run_job(Job.objects.get().pk)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    check_screen(page, "export-ready")
    assert (
        zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())).read("items.jsonl").count(b"\n") == 2
    )
