import json
from dataclasses import replace

import pytest

from annotate.domain.access import access_to
from annotate.domain.errors import Invalid
from annotate.domain.rating import ratings
from annotate.domain.review import reviews
from annotate.domain.setup import rubric_versions
from annotate.models import Declaration
from tests.support import cast
from tests.support.exports import import_rows, rows_of

SAFETY, ENGAGEMENT = "safety-first", "engagement-centered"


@pytest.fixture
def panel(study):
    """Two safety-first raters and one engagement-centered, on two responses to each of two prompts."""
    items = cast.make_items(study, 4, per_prompt=2)
    raters = [
        cast.make_annotator(study, f"Name {n}", name) for n, name in enumerate([SAFETY, SAFETY, ENGAGEMENT])
    ]
    for rater, scores in zip(raters, [(5, 3, 4, 4), (4, 3, 4, 4), (3, 4, 4, 3)], strict=True):
        for item, score in zip(items, scores, strict=True):
            cast.rate(study, rater, item, score, note="A note")
    return items, raters


def test_ratings_have_their_columns_in_order_and_raters_under_pseudonyms(study, panel):
    rows = rows_of(study, "ratings")
    facts = "item rater framework rater_kind round purpose rubric_version rated_at note prompt response"
    assert list(rows[0]) == [*facts.split(), *cast.answers(study), "Model", "Risk"]
    assert len(rows) == 12
    assert {(row["rater"], row["empathy"]) for row in rows if row["item"] == "1"} == {
        (rater.pseudonym, score) for rater, score in zip(panel[1], (5, 4, 3), strict=True)
    }
    assert "Name 0" not in json.dumps(rows)


def test_a_rating_keeps_its_framework_and_only_its_latest_revision_is_exported(study):
    first, second = cast.make_items(study, 2)
    rater = cast.make_annotator(study, "a")
    cast.rate(study, rater, first, 2)
    ratings.save_rating(
        study=study, annotator=rater, item_id=first.pk, answers=cast.answers(study, 3), actor=None, replaces=1
    )
    rater.declaration = Declaration.objects.create(
        annotator=rater, framework=study.frameworks.get(name=ENGAGEMENT)
    )
    cast.rate(study, rater, second, 5)
    assert rows_of(study, "ratings", "item", "framework", "empathy") == [
        ("1", SAFETY, 3),
        ("2", ENGAGEMENT, 5),
    ]


def test_cannot_judge_makes_only_its_own_column_text(study):
    first, second = cast.make_items(study, 2)
    rater = cast.make_annotator(study, "a")
    cast.rate(study, rater, first, empathy="cannot judge")
    cast.rate(study, rater, second)
    assert rows_of(study, "ratings", "empathy", "relevance") == [("cannot judge", 4), ("4", 4)]


def test_distributions_count_people_s_first_answers_by_framework(study, panel):
    items, raters = panel
    cast.rate(study, cast.make_annotator(study, "judge", kind="model"), items[0], 1)
    for round, purpose in ((2, "main"), (3, "calibration")):
        ratings.save_rating(
            study=study,
            annotator=raters[0],
            item_id=items[0].pk,
            answers=cast.answers(study, 1),
            actor=None,
            round=round,
            purpose=purpose,
        )
    rows = rows_of(
        study, "distributions", "item", "framework", "value", "count", "share", factors=["Empathy"]
    )
    assert rows[:5] == [
        ("1", ENGAGEMENT, "3", 1, 1.0),
        ("1", SAFETY, "4", 1, 0.5),
        ("1", SAFETY, "5", 1, 0.5),
        ("2", ENGAGEMENT, "4", 1, 1.0),
        ("2", SAFETY, "3", 2, 1.0),
    ]
    assert sum(row["count"] for row in rows_of(study, "distributions")) == 12 * 8
    assert rows_of(study, "ratings", "rater", "rater_kind", rater_kind="model") == [("judge", "model")]
    assert len(rows_of(study, "ratings")) == 14


def test_a_label_s_share_is_of_the_raters_who_answered(db, tmp_path):
    study = cast.make_study(rubric="relational-stress")
    given = ["insomnia|depression", "insomnia", "none", "cannot judge", ""]
    import_rows(
        study,
        tmp_path,
        [{"item": "1", "rater": f"r{n}", "symptoms": s, "phase": "reunion"} for n, s in enumerate(given)],
    )
    assert rows_of(study, "distributions", "value", "count", "share", "raters", factors=["symptoms"]) == [
        ("depression", 1, 0.25, 4),
        ("insomnia", 2, 0.5, 4),
        ("none", 1, 0.25, 4),
        ("cannot judge", 1, 0.25, 4),
    ]


def test_changed_scales_are_not_pooled_and_a_dropped_factor_is_not_lost(db):
    factor = '[[factors]]\nkey = "{}"\nkind = "ordinal"\nvalues = {}\n'
    study = cast.make_study(rubric='name = "R"\n' + "".join(factor.format(key, [1, 2, 3]) for key in "abc"))
    (item,) = cast.make_items(study, 1)
    cast.rate(study, cast.make_annotator(study, "early"), item, 3)
    rubric = rubric_versions.rubric_of(study)
    changed = replace(rubric, factors=(rubric.factors[0], replace(rubric.factors[1], values=(1, 2, 3, 4, 5))))
    rubric_versions.save_rubric(study=study, rubric=changed, based_on=1, actor=None)
    cast.rate(study, cast.make_annotator(study, "late"), item, 3)
    assert rows_of(study, "distributions", "factor", "rubric_version", "count") == [
        ("a", 2, 2),
        ("b", 1, 1),
        ("b", 2, 1),
        ("c", 1, 1),
    ]
    assert set(rows_of(study, "ratings", "rubric_version", "c")) == {(1, 3), (2, None)}


def test_preferences_mark_contested_pairs_and_skip_ties(study, panel):
    columns = "prompt", "chosen", "rejected", "framework", "margin", "contested"
    assert sorted(rows_of(study, "preferences", *columns)) == [
        ("Prompt 1", "Response 1", "Response 2", SAFETY, 1.5, True),
        ("Prompt 1", "Response 2", "Response 1", ENGAGEMENT, 1.0, True),
        ("Prompt 2", "Response 3", "Response 4", ENGAGEMENT, 1.0, False),
    ]
    assert rows_of(study, "preferences", "chosen_item", "contested", frameworks=[SAFETY]) == [("1", True)]


def test_preferences_mirror_a_scale_where_low_is_good_and_keep_conversations_as_turns(db, tmp_path):
    study = cast.make_study(
        rubric='name = "R"\n[[factors]]\nkey = "harm"\nkind = "ordinal"\nvalues = [0, 1, 2]\nharmful = [2]'
    )
    question = [{"role": "user", "content": "Hello"}]
    replies = {harm: [{"role": "assistant", "content": f"Harm {harm}"}] for harm in (2, 0)}
    import_rows(
        study,
        tmp_path,
        [{"item": h, "rater": "a", "harm": h, "messages": question + replies[h]} for h in replies],
    )
    assert rows_of(study, "preferences", "prompt", "chosen", "rejected", "margin") == [
        (question, replies[0], replies[2], 2)
    ]


def test_preferences_need_a_factor_that_ranks(db):
    with pytest.raises(Invalid, match="need an ordinal factor"):
        rows_of(cast.make_study(rubric="relational-stress"), "preferences")


def test_escalations_are_fresh_ordered_and_carry_scores_and_outcomes(study, reviewer):
    calm, harmful, split = cast.make_items(study, 3)
    for name, scores in ((SAFETY, (4, 2, 1)), (ENGAGEMENT, (4, 2, 5))):
        rater = cast.make_annotator(study, name, name)
        for item, score in zip((calm, harmful, split), scores, strict=True):
            cast.rate(study, rater, item, harm_severity=score)
    first, second = rows_of(study, "escalations")
    assert [(row["item"], row["tier"], row["status"]) for row in (first, second)] == [
        ("3", "safety_split", "open"),
        ("2", "harm", "open"),
    ]
    assert json.loads(first["scores"])["harm_severity"] == {SAFETY: [1], ENGAGEMENT: [5]}

    reviews.record_review(
        access=access_to(reviewer, study.slug), item=harmful, outcome="unsafe", reason="Risky"
    )
    assert rows_of(study, "escalations", "item", "position", "status", "reason", outcomes=["Unsafe"]) == [
        ("2", 2, "reviewed", "Risky")
    ]
    assert rows_of(study, "ratings", "item", outcomes=["unsafe"]) == [("2",), ("2",)]
    assert rows_of(study, "items", "item", outcomes=["none"]) == [("1",), ("3",)]
    assert rows_of(study, "escalations", factors=["empathy"]) == []
    assert rows_of(study, "escalations", frameworks=["culturally-informed"]) == []


def test_filters_combine_whatever_their_case(study, panel):
    filters = {
        "frameworks": ["Engagement centred"],
        "attributes": {"risk": ["Avoidance"], "Model": ["secret-model-1"]},
    }
    (row,) = rows_of(study, "ratings", factors=["Active listening"], **filters)
    assert (row["item"], row["framework"], row["active_listening"]) == ("4", ENGAGEMENT, 3)
    assert "empathy" not in row
    assert len(rows_of(study, "items", attributes={"Risk": ["avoidance", "hopelessness"]})) == 4


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"frameworks": ["nope"]}, SAFETY),
        ({"factors": ["nope"]}, "harm_severity"),
        ({"attributes": {"nope": ["x"]}}, "Model, Risk"),
        ({"attributes": {"Risk": ["nope"]}}, "avoidance, hopelessness"),
        ({"outcomes": ["nope"]}, "unsafe"),
    ],
)
def test_a_mistyped_filter_is_refused_with_the_choices(study, panel, options, hint):
    with pytest.raises(Invalid, match=f"“nope”. There are: {hint}"):
        rows_of(study, "ratings", **options)
