from dataclasses import asdict

import pytest

from annotate.domain import blinding
from annotate.domain.access import access_to
from annotate.domain.errors import Forbidden
from annotate.domain.people import members
from annotate.domain.rating import assignments
from annotate.models import Annotator, FollowUp, Item, Role, Study
from tests.support import cast


@pytest.fixture
def items(study):
    """Items 1 and 3 are about hopelessness, and item 2 about avoidance."""
    return cast.make_items(study, 3)


@pytest.fixture
def both(study, items, admin):
    """Gives, as it stands now, the access of an admin who also rates."""
    user = cast.make_member(study, "both", "admin", "rater")
    return lambda: access_to(user, study.slug)


def keys(items):
    return "".join(sorted(items.values_list("key", flat=True)))


def standing(access):
    """The keys of the withheld, the correctable and the visible items."""
    visible = access.study.items.filter(blinding.visible(access, "pk"))
    return keys(blinding.withheld_items(access)), keys(blinding.correctable_items(access)), keys(visible)


def submit(access, assignment):
    return assignments.submit(access=access, assignment_id=assignment.pk, answers=cast.answers(access.study))


def test_a_blind_item_holds_neither_key_nor_model(study, items):
    study.shown_attributes = ["Model", "Risk"]
    item = items[0]
    item.key, item.messages = "secret-key", [{"role": "assistant", "content": "Hello", "model": "secret"}]
    shown = asdict(blinding.blind(study, item))
    assert "secret" not in str(shown)
    assert (shown["attributes"], shown["messages"][0]["content"]) == ({"Risk": "hopelessness"}, "Hello")


def test_an_item_is_withheld_then_correctable_then_visible(study, items, both):
    for refusal, expected, step in [
        ("still rate", ("123", "", ""), lambda: cast.rate(study, both().user, items[0])),
        ("still correct", ("23", "1", ""), lambda: blinding.make_final(access=both())),
    ]:
        assert standing(both()) == expected
        with pytest.raises(Forbidden, match=refusal):
            blinding.reveal(both(), items[0])
        step()
    assert standing(both()) == ("23", "", "1")
    blinding.reveal(both(), items[0])


def test_a_planned_item_stays_withheld_and_a_skipped_one_does_not(both):
    held = assignments.next_assignment(both())
    assert standing(both()) == ("123", "", "")
    assignments.skip(access=both(), assignment_id=held.pk, reason="Outside my expertise")
    assert standing(both())[1] == held.item.key


@pytest.mark.parametrize(("status", "withheld"), [("paused", "123"), ("closed", ""), ("archived", "")])
def test_only_the_end_of_the_study_lifts_the_blinding(both, status, withheld):
    Study.objects.update(status=status)
    assert standing(both()) == (withheld, "", "" if withheld else "123")


def test_the_whole_study_is_refused_while_one_item_waits_and_is_final_afterwards(study, items, both):
    for item in items:
        with pytest.raises(Forbidden):
            blinding.reveal_study(both())
        cast.rate(study, both().user, item)
    blinding.reveal_study(both())
    assert standing(both()) == ("", "", "123")


@pytest.mark.parametrize("name", ["Risk", "Risk name, in ‘full’ – a.b"])
def test_items_that_can_never_come_lock_nobody_out(both, name):
    Study.objects.update(risk_attribute=name)
    Item.objects.filter(key="1").update(response="")
    Item.objects.filter(key="2").update(attributes={name: "évitement"})
    Item.objects.filter(key="3").update(attributes={})
    Annotator.objects.update(opted_out=["évitement"])
    assert standing(both()) == ("3", "12", "")
    submit(both(), assignments.next_assignment(both()))
    blinding.reveal_study(both())
    Annotator.objects.update(opted_out=[])
    assert assignments.next_assignment(both()) is None


def test_an_item_that_others_filled_is_withheld_only_while_a_reviewer_wants_more(study, items, both):
    Study.objects.update(raters_per_item=1)
    other = cast.make_annotator(study, "other")
    for item in items:
        cast.rate(study, other, item)
    FollowUp.objects.create(study=study, item=items[0])
    FollowUp.objects.create(study=study, item=items[1], framework=study.frameworks.last())
    assert standing(both()) == ("1", "23", "")


def test_opting_out_does_not_reveal_the_item_in_hand(both):
    held = assignments.next_assignment(both())
    Annotator.objects.update(opted_out=["hopelessness", "avoidance"])
    assert standing(both())[0] == held.item.key


def test_what_was_seen_while_the_study_was_closed_cannot_be_rated_when_it_reopens(both):
    held = assignments.next_assignment(both())
    Study.objects.update(status="closed")
    blinding.reveal(both(), held.item)
    Study.objects.update(status="open")
    with pytest.raises(Forbidden):
        submit(both(), held)


def test_what_was_exported_without_the_raters_role_cannot_be_rated_with_it(study, both):
    members.set_roles(study=study, user=both().user, roles=[Role.ADMIN], actor=None)
    blinding.reveal_study(both())
    members.set_roles(study=study, user=both().user, roles=[Role.ADMIN, Role.RATER], actor=None)
    assert assignments.next_assignment(both()) is None


def test_what_is_final_is_one_item_for_one_person(study, items, both, admin):
    blinding.reveal(access_to(admin, study.slug), items[2])
    for item in items[:2]:
        cast.rate(study, both().user, item)
    blinding.make_final(access=both(), item=items[0])
    assert standing(both()) == ("3", "2", "1")
