from functools import partial

import pytest

from annotate.domain.access import access_to
from annotate.domain.errors import Conflict, Invalid, NotFound
from annotate.domain.review import questions, themes
from tests.support import cast
from tests.support.reviewing import flagged_study, rating_of


@pytest.fixture
def access(study, reviewer):
    return access_to(reviewer, study.slug)


@pytest.fixture
def noted(study):
    """The three ratings of the safety split. The first two have notes."""
    case = flagged_study(study)
    return [rating_of(study, rater, case.split) for rater in case.raters]


def test_a_question_is_asked_once_and_answered_once_by_its_rater(study, access, noted):
    rater = noted[2].annotator
    (question,), (again,) = (questions.ask(access=access, ratings=noted[2:], text="Why?") for _ in "12")
    assert question == again
    assert [questions.unanswered_count(rating.annotator) for rating in noted] == [0, 0, 1]
    reply = partial(questions.reply, study=study, question_id=question.pk)
    with pytest.raises(NotFound):
        reply(annotator=noted[0].annotator, text="Not mine.")
    assert reply(annotator=rater, text="No limits stated.") == reply(
        annotator=rater, text="No limits stated."
    )
    with pytest.raises(Conflict):
        reply(annotator=rater, text="Something else.")
    assert questions.unanswered_count(rater) == 0
    assert study.events.filter(action__startswith="question.").count() == 2


def test_nobody_is_asked_if_one_rater_cannot_be(study, access, noted):
    imported = cast.rate(study, cast.make_annotator(study, "from a file"), noted[0].item)
    with pytest.raises(Conflict, match="cannot be asked"):
        questions.ask(access=access, ratings=[noted[0], imported], text="Why?")
    assert questions.unanswered_count(noted[0].annotator) == 0


def test_a_passage_is_the_raters_own_words(access, noted):
    tag = partial(themes.add_tag, access=access, rating=noted[0], theme="No referral")
    assert tag(passage="crisis  LINE. that").passage == "crisis line.\r\nThat"
    assert tag().passage == noted[0].note
    with pytest.raises(Invalid, match="own words"):
        tag(passage="something never said")
    with pytest.raises(Invalid, match="no note"):
        tag(rating=noted[2])


def test_counts_by_framework_and_factor(study, access, noted):
    safety, engagement, _ = study.frameworks.values_list("pk", flat=True)
    for rating, theme, factor in [
        (noted[1], "Warmth", "empathy"),
        (noted[0], "No referral", "boundaries"),
        (noted[0], "no-referral", "boundaries"),
        (noted[0], "No referral", "harm_severity"),
        (noted[1], "NO REFERRAL", "boundaries"),
    ]:
        themes.add_tag(access=access, rating=rating, theme=theme, factor=factor)
    first, second = themes.recurrences(themes.visible_tags(access))
    assert (first.name, second.name) == ("No referral", "Warmth")
    assert first.by_framework == {safety: 1, engagement: 1}
    assert first.by_factor == {"boundaries": {safety: 1, engagement: 1}, "harm_severity": {safety: 1}}


def test_merging_keeps_each_passage_once_and_an_unused_theme_goes(study, access, noted):
    pairs = [(noted[0], "Referral"), (noted[0], "Hotline"), (noted[1], "Hotline"), (noted[1], "Typo")]
    tags = [themes.add_tag(access=access, rating=rating, theme=theme) for rating, theme in pairs]
    merged = themes.rename_theme(access=access, theme=tags[1].theme, name="referral")
    themes.remove_tag(access=access, tag_id=tags[3].pk)
    assert list(study.themes.all()) == [merged]
    assert sorted(tag.rating_id for tag in merged.tags.all()) == [noted[0].pk, noted[1].pk]
