import pytest
from django.urls import reverse

from annotate.domain.people import invitations
from annotate.models import Role
from tests.support import cast
from tests.support.browser import check_screen
from tests.web.accounts.authenticator import code_for

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def press(page, name):
    with page.expect_navigation():
        page.locator("main").get_by_role("button", name=name, exact=True).click()


def give_password(page, user, password):
    page.get_by_label("Email address").fill(user.email)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def test_signing_in_with_a_second_factor(live_server, page, outsider):
    page.goto(live_server.url + reverse("account"))
    check_screen(page, "sign-in")
    give_password(page, outsider, "wrong")
    check_screen(page, "sign-in-refused")
    give_password(page, outsider, cast.PASSWORD)
    check_screen(page, "account")
    page.get_by_role("link", name="Set up a second factor").click()
    secret = page.locator(".secret").inner_text()
    check_screen(page, "second-factor")
    page.get_by_label("Code", exact=True).fill(code_for(secret))
    press(page, "Turn on")
    check_screen(page, "recovery-codes")
    page.goto(live_server.url + reverse("account_logout"))
    press(page, "Sign out")
    give_password(page, outsider, cast.PASSWORD)
    check_screen(page, "code")
    page.get_by_label("Code").fill(code_for(secret, steps_ahead=1))
    press(page, "Sign in")
    assert page.get_by_role("link", name="Account").is_visible()


def test_joining_through_a_provider_under_the_strict_policy(live_server, page, provider, study):
    [(_, token)] = invitations.invite(study=study, people=["A newcomer"], roles=[Role.RATER], actor=None)
    page.goto(live_server.url + reverse("account_login"))
    check_screen(page, "sign-in-provider")
    page.goto(live_server.url + reverse("join", args=[token]))
    check_screen(page, "join-provider")
    page.get_by_role("button", name="Join with Example Hospital").click()
    page.wait_for_url("**/studies/pilot/**")
    assert study.memberships.get().user.email == "newcomer@example.org"


def test_the_remaining_screens(live_server, page, study, admin, rater):
    page.goto(live_server.url + reverse("account_login"))
    give_password(page, admin, cast.PASSWORD)
    page.goto(live_server.url + reverse("mfa_activate_totp"))
    page.get_by_label("Code", exact=True).fill(code_for(page.locator(".secret").inner_text()))
    press(page, "Turn on")
    cast.rate(study, rater, *cast.make_items(study, 1))
    names = "account_change_password account_reauthenticate mfa_reauthenticate mfa_deactivate_totp"
    screens = {
        name: reverse(name) for name in [*names.split(), "mfa_generate_recovery_codes", "account_logout"]
    } | {
        "error": "/?q=%00",
        "trail": reverse("trail", args=[study.slug]),
        "erase": reverse("rater_erase", args=[study.slug, cast.annotator_of(study, rater).pk]),
        "reset": reverse("member_reset", args=[study.slug, study.memberships.get(user=rater).pk]),
    }
    for name, path in screens.items():
        page.goto(live_server.url + path)
        check_screen(page, name)
    press(page, "Make a reset link")
    check_screen(page, "reset-link")
    page.goto(page.get_by_label("Reset link").input_value())
    check_screen(page, "new-password")
