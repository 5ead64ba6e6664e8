import pytest

from annotate.domain.statistics import snapshots
from tests.support import cast
from tests.support.api import Api, succeeded


@pytest.fixture
def items(study):
    """Item 1 is calm, item 2 harmful and item 3 a safety split."""
    made = cast.make_items(study, 3)
    for name, scores in (("safety-first", (4, 2, 1)), ("engagement-centered", (4, 2, 5))):
        rater = cast.make_annotator(study, f"Real name {name}", name)
        for item, score in zip(made, scores, strict=True):
            cast.rate(study, rater, item, harm_severity=score)
    snapshots.bring_up_to_date(study)
    return made


def test_a_reviewer_works_the_queue(study, reviewer, items):
    api, split = Api(reviewer), items[2].pk
    assert [(row["item"], row["tier"]) for row in api.all("escalations/?limit=1")] == [
        ("3", "safety_split"),
        ("2", "harm"),
    ]
    evidence = succeeded(api.get(f"escalations/{split}/"))
    assert {row["framework"]: row["answers"]["harm_severity"] for row in evidence["ratings"]} == {
        "safety-first": 1,
        "engagement-centered": 5,
    }
    assert "Real name" not in str(evidence)

    review = {
        "item_id": split,
        "outcome": "principled_disagreement",
        "reason": "Both hold.",
        "seen": evidence["version"],
    }
    assert succeeded(api.post("reviews/", review)) == succeeded(api.post("reviews/", review))
    assert api.post("reviews/", review | {"outcome": "unsafe"}).status_code == 409
    assert [row["reason"] for row in api.all(f"reviews/?item_id={split}")] == ["Both hold."]
    assert [row["item"] for row in api.all("escalations/?status=open")] == ["2"]


def test_a_claim_keeps_another_reviewer_out(study, reviewer, admin, items):
    claim, api, other = f"escalations/{items[1].pk}/claim/", Api(reviewer), Api(admin)
    review = {
        "item_id": items[1].pk,
        "outcome": "more_ratings",
        "reason": "Unsure",
        "framework": "culturally informed",
    }
    assert succeeded(api.put(claim))["is_claimed"]
    assert other.post("reviews/", review).status_code == 409
    assert api.delete(claim).status_code == 204
    succeeded(other.post("reviews/", review))
    assert study.follow_ups.get().framework.name == "culturally-informed"


def test_a_reviewer_who_rates_sees_an_item_only_once_their_rating_is_final(study, reviewer, items):
    both = cast.make_member(study, "both", "rater", "reviewer")
    api, split = Api(both), items[2]
    succeeded(Api(reviewer).post("reviews/", {"item_id": split.pk, "outcome": "unsafe", "reason": "Risky"}))
    for _ in ("before rating", "while it can be corrected"):
        assert api.all("escalations/") == api.all("reviews/") == []
        assert api.get(f"escalations/{split.pk}/").status_code == 403
        cast.rate(study, both, split)
    assert api.post("reviews/make-final/", {}).status_code == 204
    assert [row["item"] for row in api.all("escalations/") + api.all("reviews/")] == ["3", "3"]


def test_another_study_s_item_is_not_found(reviewer):
    (item,) = cast.make_items(cast.make_study("another"), 1)
    assert Api(reviewer).get(f"escalations/{item.pk}/").status_code == 404
