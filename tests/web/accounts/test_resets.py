import io
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotate.domain.people import members, tokens
from annotate.models import OneTimeLink, Role, User
from tests.support.cast import client_of, make_study, make_user
from tests.web.accounts.authenticator import is_in, set_up, try_password

NEW = "three unrelated words"


def ask(study, actor, user):
    member = study.memberships.get(user=user)
    return client_of(actor).post(reverse("member_reset", args=[study.slug, member.pk]))


def link_from(response):
    return urlsplit(BeautifulSoup(response.content, "html.parser").select_one("#reset-link").text).path


def use(link, password=NEW):
    return Client().post(link, {"password": password})


def join_elsewhere(user, role=Role.RATER, study=None):
    study = study or make_study("other")
    members.set_roles(study=study, user=user, roles=[role], actor=None)
    return study


def test_link_works_once_ends_sign_ins_and_lifts_the_lock(study, admin, rater):
    before, (_, token) = client_of(rater), tokens.issue_token(user=rater, name="Script")
    for _ in range(5):
        try_password(rater, "wrong")
    link = link_from(ask(study, admin, rater))
    assert Client().get(link).status_code == 200
    assert "too short" in use(link, "short").text
    assert not is_in(use(link).client)
    assert use(link, "another few words").status_code == 404
    assert not is_in(before)
    assert tokens.use_token(token) is None
    assert is_in(try_password(rater, NEW).client)
    assert study.events.filter(action="account.reset_link_made", actor_id=admin.pk).exists()


def test_link_expires_and_is_replaced_by_a_newer_one(study, admin, rater):
    first, second = (link_from(ask(study, admin, rater)) for _ in range(2))
    assert use(first).status_code == 404
    OneTimeLink.objects.update(expires_at=timezone.now())
    assert use(second).status_code == 404


def test_admin_cannot_take_over_an_account_with_wider_rights(study, admin, rater, reviewer):
    other = join_elsewhere(rater)
    User.objects.filter(pk=reviewer.pk).update(is_operator=True)
    assert ask(study, admin, rater).status_code == ask(study, admin, reviewer).status_code == 403
    assert not OneTimeLink.objects.exists()
    assert ask(study, make_user("operator", is_operator=True), rater).status_code == 200
    join_elsewhere(admin, Role.ADMIN, other)
    assert use(link_from(ask(study, admin, rater))).status_code == 302


def test_link_dies_when_the_account_gains_rights(study, admin, rater):
    link = link_from(ask(study, admin, rater))
    join_elsewhere(rater)
    assert use(link).status_code == 404


@pytest.mark.parametrize("lost_phone", [False, True])
def test_only_the_operator_removes_a_second_factor(rater, lost_phone):
    set_up(try_password(rater).client)
    output = io.StringIO()
    call_command("reset", "Rater@example.org", second_factor=lost_phone, stdout=output)
    assert use(urlsplit(output.getvalue().strip()).path).status_code == 302
    assert is_in(try_password(rater, NEW).client) == lost_phone


def test_command_names_an_unknown_address(db):
    with pytest.raises(CommandError, match="No account has the address"):
        call_command("reset", "nobody@example.org")
