import re

import pytest
from django.test import Client

from annotate.domain.access import access_to
from annotate.domain.people import members
from annotate.domain.rating import assignments
from annotate.models import Study
from tests.support import cast

PEOPLE = "/studies/pilot/people/"


@pytest.fixture
def client(admin):
    return cast.client_of(admin)


def page_of(user):
    return f"{PEOPLE}members/{user.memberships.get().pk}/"


def links_in(response):
    return re.findall(r'value="http://testserver(/join/\w+/)"', response.text)


def test_several_are_invited_at_once_however_they_are_pasted(study, client):
    pasted = "a@example.org, b@example.org; c@example.org\r\n\r\nRater 4, second site\n"
    made = client.post(PEOPLE, {"people": pasted, "roles": ["rater", "reviewer"]})
    labels = ["a@example.org", "b@example.org", "c@example.org", "Rater 4, second site"]
    assert [(link.label, link.roles) for link in study.links.order_by("pk")] == [
        (label, ["rater", "reviewer"]) for label in labels
    ]
    assert len(set(links_in(made))) == 4
    assert "no-store" in made["Cache-Control"]
    assert "/join/" not in client.get(PEOPLE).text


def test_links_use_the_public_address(client, settings):
    settings.PUBLIC_URL = "https://dissensus.example.org"
    assert (
        "https://dissensus.example.org/join/" in client.post(PEOPLE, {"people": "a", "roles": "rater"}).text
    )


@pytest.mark.parametrize(
    ("given", "field"), [({"people": "a"}, "roles"), ({"people": "a\n" * 101, "roles": "rater"}, "people")]
)
def test_a_bad_invitation_names_its_field(study, client, given, field):
    assert list(client.post(PEOPLE, given).context["form"].errors) == [field]
    assert not study.links.exists()


def test_renewing_and_revoking_end_the_old_link(study, client):
    [old] = links_in(client.post(PEOPLE, {"people": "a", "roles": "rater"}))
    [new] = links_in(client.post(f"{PEOPLE}invitations/{study.links.get().pk}/renew/"))
    assert (Client().get(old).status_code, Client().get(new).status_code) == (404, 200)
    revoke = f"invitations/{study.links.latest('pk').pk}/revoke/"
    stranger = cast.make_member(cast.make_study("other"), "stranger", "admin")
    assert cast.client_of(stranger).post(f"/studies/other/people/{revoke}").status_code == 404
    client.post(PEOPLE + revoke)
    assert Client().get(new).status_code == 404


def test_the_last_admin_stays(study, admin, reviewer, client):
    assert "its last" in client.post(page_of(admin), {"roles": "rater"}).text
    assert client.post(page_of(admin) + "remove/").status_code == 409
    assert members.roles_of(study, admin) == ["admin"]
    client.post(page_of(reviewer), {"roles": "admin"})
    assert client.post(page_of(admin) + "remove/").url == "/"
    assert client.get(PEOPLE).status_code == 404


def test_an_operator_can_remove_the_last_admin(study, admin):
    members.remove_member(study=study, user=admin, actor=cast.make_user("operator", is_operator=True))
    assert not study.memberships.exists()


@pytest.mark.parametrize(("path", "data"), [("remove/", {}), ("", {"roles": "reviewer"})])
def test_a_rater_who_leaves_frees_their_item_and_keeps_their_ratings(study, rater, client, path, data):
    Study.objects.update(raters_per_item=1)
    rated, held = cast.make_items(study, 2)
    rating = cast.rate(study, rater, rated)
    other = access_to(cast.make_member(study, "other", "rater"), "pilot")
    assert assignments.next_assignment(access_to(rater, "pilot")).item == held
    assert assignments.next_assignment(other) is None
    client.post(page_of(rater) + path, data)
    assert assignments.next_assignment(other).item == held
    assert members.set_roles(study=study, user=rater, roles=["rater"], actor=None).rater == rating.annotator
    assert study.ratings.get() == rating


def test_imported_raters_and_declarations_are_shown(study, rater, client):
    imported = cast.make_annotator(study, "Expert A")
    cast.annotator_of(study, rater).declarations.update(
        statement="<b>Safety</b>", profile={"setting": "Clinic"}
    )
    assert re.search(f"Expert A.*{imported.pseudonym}", client.get(PEOPLE).text, re.DOTALL)
    assert "Safety-first" in client.get(f"{PEOPLE}raters/{imported.pk}/").text
    assert re.search("&lt;b&gt;Safety.*Practice setting.*Clinic", client.get(page_of(rater)).text, re.DOTALL)
