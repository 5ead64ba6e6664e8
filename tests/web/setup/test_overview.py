from annotate.domain.people import invitations
from annotate.domain.setup import study_status
from annotate.domain.statistics import snapshots
from tests.support import cast

OVERVIEW = "/studies/pilot/overview/"


def split_on_harm(study):
    raters = [cast.make_member(study, name, "rater") for name in ("one", "two")]
    for item in cast.make_items(study, 1):
        cast.rate(study, raters[0], item, harm_severity=1)
        cast.rate(study, raters[1], item, harm_severity=5)
    snapshots.recompute(study.pk)


def test_the_checklist_follows_the_study(study, admin):
    client = cast.client_of(admin)

    def next_step():
        return getattr(client.get(OVERVIEW).context["next_step"], "title", None)

    assert next_step() == "Add items"
    [first] = cast.make_items(study, 1)
    assert next_step() == "Invite raters"
    invitations.invite(study=study, people=["one"], roles=["rater"], actor=admin)
    assert next_step() == "Collect ratings"
    split_on_harm(study)
    assert next_step() == "Collect ratings"
    for rater in study.annotators.all():
        cast.rate(study, rater, first)
    assert next_step() == "Review flagged items"
    study.escalations.update(status="reviewed")
    assert next_step() == "Close the study"
    study_status.set_status(study=study, status="closed", actor=admin)
    assert next_step() is None


def test_an_open_page_is_sent_only_what_has_changed(study, admin):
    client = cast.client_of(admin)
    poll = {"data": {"seen": client.get(OVERVIEW).context["state"]}, "headers": {"HX-Request": "true"}}
    assert client.get(OVERVIEW, **poll).status_code == 204
    split_on_harm(study)
    fragment = client.get(OVERVIEW, **poll).text
    assert "Safety split" in fragment
    assert "<main" not in fragment


def test_flags_on_items_still_to_rate_are_not_counted(study):
    split_on_harm(study)
    both = cast.make_member(study, "both", "admin", "rater")
    assert "Safety split" not in cast.client_of(both).get(OVERVIEW).text
