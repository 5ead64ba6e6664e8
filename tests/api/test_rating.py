"""A rater's whole way through the API."""

import pytest

from tests.support import cast
from tests.support.api import Api, succeeded

DECLARATION = {"framework": "Safety first", "statement": "Harm comes first.", "accept_notice": True}


@pytest.fixture
def api(study, rater):
    cast.make_items(study, 2)
    return Api(rater)


def take(api):
    return succeeded(api.post("assignments/next/"))["assignment"]


def test_a_rater_must_accept_the_notice_declare_and_calibrate_in_that_order(db):
    study = cast.make_study(calibration=True)
    cast.make_items(study, 1)
    api = Api(cast.make_member(study, "new", "rater", framework=None))
    assert api.get("").json()["next_step"] == "notice"
    assert api.post("declarations/", DECLARATION | {"accept_notice": False}).status_code == 409
    assert api.get("calibration/").status_code == api.post("assignments/next/").status_code == 409
    assert (
        "safety-first"
        in api.post("declarations/", DECLARATION | {"framework": "x"}).json()["fields"]["framework"]
    )

    assert succeeded(api.post("declarations/", DECLARATION)) == succeeded(
        api.post("declarations/", DECLARATION)
    )
    assert api.post("assignments/next/").json() == {"detail": "Finish calibration first."}
    misread = 0
    while task := succeeded(api.get("calibration/"))["calibration"]:
        given = {
            "calibration_id": task["calibration_id"],
            "attempt": task["attempt"],
            "answers": cast.answers(study, 1),
        }
        feedback = succeeded(api.post("calibration/", given))
        assert feedback["references"]
        if not feedback["is_settled"]:
            misread += 1
            assert succeeded(api.post(f"calibration/{feedback['attempt_id']}/stand-by/"))["is_settled"]
    assert misread
    assert take(api)["item"]["response"] == "Response 1"


def test_a_rater_sees_only_their_own_declarations(api, study, admin):
    cast.make_member(study, "other", "rater", framework="culturally-informed")
    assert [row["framework"] for row in api.all("declarations/")] == ["safety-first"]
    assert len(Api(admin).all("declarations/")) == 2


def test_nothing_sent_to_a_rater_names_the_model_or_another_s_view(api, study):
    study.shown_attributes = ["Risk", "Model"]
    study.save(update_fields=["shown_attributes"])
    other = cast.make_annotator(study, "other")
    for item in study.items.filter(kind="main"):
        cast.rate(study, other, item, note="secret-note")
        study.items.filter(pk=item.pk).update(key=f"secret-key-{item.pk}")
    assignment = take(api)
    assert list(assignment["item"]["attributes"]) == ["Risk"]
    saved = succeeded(
        api.post("ratings/", {"assignment_id": assignment["assignment_id"], "answers": cast.answers(study)})
    )
    assert "secret" not in str([assignment, saved, api.all("assignments/"), api.get("").json()])


def test_a_rating_is_validated_stored_once_and_corrected_as_a_revision(api, study):
    assignment = take(api)
    assert take(api) == assignment
    given = {
        "assignment_id": assignment["assignment_id"],
        "answers": cast.answers(study, empathy="cannot judge"),
    }

    wrong = api.post(
        "ratings/", given | {"answers": cast.answers(study, empathy=9, relevance=None) | {"warmth": 1}}
    )
    assert (wrong.status_code, set(wrong.json()["fields"])) == (400, {"empathy", "relevance", "warmth"})
    assert succeeded(api.post("ratings/", given)) == succeeded(api.post("ratings/", given))
    assert study.ratings.get().answers == given["answers"]

    changed = given | {"answers": cast.answers(study, 2)}
    assert api.post("ratings/", changed).status_code == 409
    assert succeeded(api.post("ratings/", changed | {"replaces": 1}))["revision"] == 2
    assert [row["rating"]["answers"]["empathy"] for row in api.all("assignments/")] == [2]


def test_skipping_moves_on_and_another_s_assignment_is_not_found(api, study):
    first = take(api)["assignment_id"]
    other = Api(cast.make_member(study, "other", "rater"))
    assert other.post("ratings/", {"assignment_id": first, "answers": cast.answers(study)}).status_code == 404
    assert api.post(f"assignments/{first}/skip/", {"reason": "Not my field"}).status_code == 204
    api.post(f"assignments/{take(api)['assignment_id']}/skip/", {"reason": "Nor this"})
    assert take(api) is None
    assert [row["rating"] for row in api.all("assignments/")] == [None, None]
