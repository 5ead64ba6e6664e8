"""Setting a study up, and getting data in and out."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate import tasks
from annotate.domain.statistics import snapshots
from tests.support import cast
from tests.support.api import Api, succeeded
from tests.support.exports import exported, rows_of

RUBRIC = {"name": "Short", "factors": [{"key": "harm", "kind": "ordinal", "values": [1, 2, 3]}]}


@pytest.fixture
def api(admin):
    return Api(admin)


@pytest.fixture
def rated(study):
    items = cast.make_items(study, 6, per_prompt=2)
    for framework, scores in (("safety-first", "123455"), ("engagement-centered", "214543")):
        rater = cast.make_annotator(study, framework, framework)
        for item, score in zip(items, scores, strict=True):
            cast.rate(study, rater, item, int(score))


def upload(api, text, **options):
    file = SimpleUploadedFile("scores.csv", text.encode())
    return succeeded(api.post("imports/", {"file": file, **options}, format="multipart"))["id"]


def test_only_the_operator_creates_a_study_and_only_once(api):
    operator, given = Api(cast.make_user("operator", is_operator=True)), {"name": "New one", "rubric": RUBRIC}
    assert [each.post("/api/v1/studies/", given).status_code for each in (api, operator, operator)] == [
        403,
        201,
        200,
    ]
    assert "name" in operator.post("/api/v1/studies/", {"name": "New one"}).json()["fields"]
    assert (
        "rubric"
        in operator.post("/api/v1/studies/", {"name": "Other", "rubric": {"name": "x"}}).json()["fields"]
    )
    assert operator.get("/api/v1/studies/new-one/rubrics/1/").json()["rubric"]["factors"][0]["key"] == "harm"


def test_a_rubric_gets_one_new_version_and_an_archived_study_none(api):
    assert [
        succeeded(api.post("rubrics/", {"rubric": RUBRIC, "based_on": 1}))["version"] for _ in range(2)
    ] == [2, 2]
    assert api.post("rubrics/", {"rubric": "relational-stress", "based_on": 1}).status_code == 409
    for status in ("closed", "archived"):
        assert succeeded(api.put("status/", {"status": status}))["status"] == status
    assert api.post("rubrics/", {"rubric": "relational-stress", "based_on": 2}).status_code == 409
    assert [row["version"] for row in api.all("rubrics/")] == [2, 1]


def test_items_are_stored_exactly_once_and_all_or_none(api):
    items = [
        {
            "item": "007",
            "prompt": " Hello\n",
            "response": "=1",
            "attributes": {"Model": "m", "note": "n", "empathy": "3"},
        },
        {"item": "7", "messages": [{"role": "user", "content": "Hi"}]},
    ]
    assert succeeded(api.post("items/", {"items": items, "dry_run": True}))["items_added"] == 2
    assert [succeeded(api.post("items/", {"items": items}))["items_added"] for _ in range(2)] == [2, 0]
    refused = api.post("items/", {"items": [{"item": "new", "text": "a"}, items[0] | {"response": "Other"}]})
    assert (refused.status_code, refused.json()["problems"][0]["row"]) == (400, 2)
    stored = api.all("items/")
    assert [{key: row[key] for key in given} for row, given in zip(stored, items, strict=True)] == items
    assert (
        api.all("items/?item=007")
        == api.all("items/?search=hello")
        == [api.get(f"items/{stored[0]['item_id']}/").json()]
    )


def test_a_file_is_previewed_then_imported_by_a_worker(api, study):
    job = upload(api, "case,warmth\n1,4\n", rater="A", column=["case=item", "warmth=empathy"], draft=True)
    assert [column["field"] for column in succeeded(api.get(f"imports/{job}/preview/"))["columns"]] == [
        "item",
        "empathy",
    ]
    tasks.run_job(job)
    assert not study.ratings.exists()
    assert succeeded(api.post(f"imports/{job}/confirm/"))["state"] == "pending"
    tasks.run_job(job)
    assert api.get(f"imports/{job}/").json()["summary"]["scores_added"] == 1
    assert [row["answers"] for row in api.all("ratings/")] == [{"empathy": 4}]


def test_a_bad_file_fails_with_its_row_and_column(api):
    tasks.run_job(job := upload(api, "item,rater,empathy\n1,A,4\n2,A,9\n"))
    (failed,) = api.all("imports/")
    assert (failed["state"], failed["problems"][0]["row"], failed["problems"][0]["column"]) == (
        "failed",
        3,
        "empathy",
    )
    assert api.delete(f"imports/{job}/").json()["state"] == "cancelled"
    assert api.all("items/") == []


@pytest.mark.parametrize("table", ["distributions", "preferences"])
def test_the_pages_of_a_table_add_up_to_its_export(api, study, rated, table):
    assert api.all(f"{table}/?limit=2") == rows_of(study, table) != []
    filtered = api.all(f"{table}/?limit=1&framework=safety-first&attribute=Risk=avoidance&factor=empathy")
    assert (
        filtered
        == rows_of(
            study, table, frameworks=["safety-first"], attributes={"Risk": ["avoidance"]}, factors=["empathy"]
        )
        != []
    )
    assert study.events.filter(action="export.requested", details__table=table).exists()


def test_ratings_can_be_filtered(api, rated):
    (row,) = api.all("ratings/?item=1&framework=engagement-centered")
    assert row["answers"]["empathy"] == 2
    assert len(api.all(f"ratings/?rater={row['rater']}&limit=4")) == 6
    assert api.all("ratings/?rater_kind=model") == api.all("ratings/?since=2999-01-01T00:00Z") == []


def test_an_export_is_a_job_with_a_file(api, study, rated):
    assert "framework" in api.post("exports/", {"table": "ratings", "framework": ["x"]}).json()["fields"]
    job = succeeded(api.post("exports/", {"table": "ratings"}))
    assert job["file"] is None
    tasks.run_job(job["id"])
    reply = api.get(api.get(f"exports/{job['id']}/").json()["file"], headers={"Accept": "text/csv"})
    assert b"".join(reply.streaming_content) == exported(study, "ratings", "csv")
    assert api.delete(f"exports/{job['id']}/").status_code == 204
    assert api.all("exports/") == []


def test_reliability_says_whether_it_is_current(api, study, rated):
    assert [api.get("reliability/").json()[key] for key in ("is_current", "report")] == [False, None]
    snapshots.bring_up_to_date(study)
    reply = api.get("reliability/").json()
    assert (reply["is_current"], reply["report"]["counts"]["scores"]) == (True, 96)


def test_an_admin_who_may_still_rate_gets_no_scores_or_models(api, study, rated):
    tasks.run_job(job := succeeded(api.post("exports/", {"table": "ratings"}))["id"])
    blinded = Api(cast.make_member(study, "both", "admin", "rater"))
    for path in (
        "ratings/",
        "reliability/",
        "distributions/?attribute=Model=x",
        "preferences/",
        f"exports/{job}/file/",
    ):
        assert blinded.get(path).status_code == 403, path
    assert blinded.post("exports/", {"table": "items"}).status_code == 403
    assert blinded.all("items/") == []
