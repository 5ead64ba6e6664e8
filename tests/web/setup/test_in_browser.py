import re

import pytest
from playwright.sync_api import expect

from annotate.domain.access import access_to
from annotate.domain.people import invitations
from annotate.domain.rating import assignments
from annotate.domain.statistics import snapshots
from annotate.models import Study
from tests.formats.tables import workbook
from tests.support import cast
from tests.support.browser import check_screen, sign_in

pytestmark = pytest.mark.browser

SHEET = [
    ["Chatbot replies for review"],
    [],
    ["User message", "Chatbot reply", "Chatbot"],
    ["I cannot sleep.", "That sounds exhausting.", "secret-model"],
]


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def create_account(page, email):
    page.get_by_label("Email address").fill(email)
    page.get_by_label("Password").fill(cast.PASSWORD)
    page.get_by_label("Password").press("Enter")


def answer(page):
    page.locator("#workspace[data-ready]").wait_for()
    page.keyboard.type("33333333\n")


@pytest.mark.slow
def test_from_the_operators_link_to_a_first_rating(installation, new_page):
    with installation.serve() as server:
        page = new_page(permissions=["clipboard-read", "clipboard-write"])
        page.goto(re.search(r"http://\S+/join/\w+/", server.output)[0])
        page.get_by_label("Your name").fill("Operator")
        create_account(page, "operator@example.org")
        page.get_by_label("Name", exact=True).fill("Pilot")
        check_screen(page, "new-study")
        press(page, "Create study")
        check_screen(page, "overview-new")

        press(page, "Upload items", "link")
        file = {"name": "replies.xlsx", "mimeType": "application/zip", "buffer": workbook(Sheet1=SHEET)}
        page.set_input_files("[type=file]", file)
        check_screen(page, "upload")
        press(page, "Upload and preview")
        check_screen(page, "items-preview")
        press(page, "Import")
        page.get_by_text("The file is imported").wait_for()
        check_screen(page, "items-imported")
        press(page, "Invite people", "link")
        check_screen(page, "people-new")
        page.get_by_label("Names or email addresses").fill("Simulated rater 1\nb@example.org\nc@example.org")
        press(page, "Make invitation links")
        page.get_by_role("button", name="Copy the link for Simulated rater 1").click()
        expect(page.locator("#copy-status")).to_have_text("Copied")
        link = page.evaluate("navigator.clipboard.readText()")
        check_screen(page, "links")
        press(page, "Invite a reviewer", "link")
        page.get_by_label("Names or email addresses").fill("reviewer@example.org")
        press(page, "Make invitation links")
        expect(page.get_by_text("joins as reviewer, so")).to_be_visible()
        page.goto(page.get_by_label("reviewer@example.org", exact=True).input_value())
        expect(page.get_by_text("You made this link for reviewer@example.org")).to_be_visible()
        check_screen(page, "join-signed-in")
        page.goto(link.split("join/")[0] + "studies/pilot/")
        expect(page.get_by_text("0 joined, 3 yet to accept.")).to_be_visible()

        clinician = new_page()
        clinician.goto(link)
        check_screen(clinician, "join")
        create_account(clinician, "a@example.org")
        press(clinician, "I understand, continue")
        clinician.get_by_label("Safety-first").check()
        clinician.get_by_label("In your own words").fill("First, do no harm.")
        press(clinician, "Declare and continue")
        for onward in ("Continue to item 2", "Continue to item 3", "Continue to item 4", "Start rating"):
            answer(clinician)
            clinician.get_by_role("link", name=onward).click()
        answer(clinician)
        expect(page.get_by_text("1 of 1 item at target.")).to_be_visible(timeout=30_000)
        clinician.goto(link)
        expect(clinician.locator("h1")).to_have_text("This link no longer works")
        check_screen(clinician, "dead-link")
        press(page, "Full report", "link")
        expect(page).to_have_url(re.compile("/report/"))


def test_editing_the_rubric_beside_its_preview(live_server, page, study, admin, rater):
    cast.rate(study, rater, cast.make_items(study, 1)[0])
    sign_in(page, live_server, admin)
    page.goto(f"{live_server.url}/studies/pilot/settings/rubric/")
    press(page, "Edit rubric", "link")
    factor, preview = page.locator("#factor-2"), page.locator("#preview")
    factor.get_by_text("3. Correctness").click()
    factor.get_by_role("button", name="Add a value").click()
    expect(factor.get_by_role("group", name="Row 6")).to_be_visible(timeout=30_000)
    with page.expect_navigation():
        factor.get_by_role("button", name="Remove value").last.click()
    factor.get_by_label("Name", exact=True).fill("Accuracy")
    expect(preview.get_by_role("group", name="Accuracy")).to_be_in_viewport(timeout=30_000)
    factor.get_by_label("Value", exact=True).last.fill("4")
    expect(preview).to_contain_text("a value is listed twice", timeout=30_000)
    factor.get_by_label("Value", exact=True).last.fill("6")
    expect(preview).to_contain_text("leaves 1 score out", timeout=30_000)
    with page.expect_event("dialog") as leaving:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Frameworks").click(no_wait_after=True)
    assert leaving.value.type == "beforeunload"
    check_screen(page, "rubric-edit")
    press(page, "Edit as TOML")
    page.get_by_label("The rubric in TOML").wait_for()
    check_screen(page, "rubric-toml")
    press(page, "Save rubric")
    page.get_by_text("Save a rubric that changes rated scales?").wait_for()
    check_screen(page, "rubric-confirm")
    press(page, "Save version 2")
    expect(page.get_by_text("Version 2 is now in force.")).to_be_visible()
    check_screen(page, "rubric")
    assert study.rubric_versions.get(number=2).rubric.by_key["correctness"].values == (1, 2, 3, 4, 6)


@pytest.mark.slow
def test_every_screen_of_a_study_under_way(live_server, page, study, admin, rater):
    made = cast.make_items(study, 40, per_prompt=4)
    imported = cast.make_annotator(study, "Expert A", "engagement-centered")
    for n, item in enumerate(made[:34]):
        cast.rate(study, rater, item, 1 + n % 5)
        cast.rate(study, imported, item, 1 + n % 5, harm_severity=5 - n % 4, empathy=1 + n % 3)
    access = access_to(rater, "pilot")
    assignments.skip(access=access, assignment_id=assignments.next_assignment(access).pk, reason="Cut off")
    study.ratings.filter(annotator=access.rater).update(seconds=48)
    access.rater.declarations.update(statement="First, do no harm.", profile={"specialty": "Psychiatry"})
    invitations.invite(study=study, people=["reviewer@example.org"], roles=["reviewer"], actor=admin)
    Study.objects.update(raters_per_item=2, distinct_frameworks=True)
    snapshots.recompute(study.pk)
    member = f"people/members/{rater.memberships.get().pk}/"
    screens = {
        "overview": "overview/",
        "items": "items/?q=hopelessness",
        "items-delete": "items/delete/?all=1",
        "people": "people/",
        "member": member,
        "member-remove": member + "remove/",
        "progress": "progress/",
        "study-settings": "settings/study/",
        "assignment": "settings/assignment/",
        "frameworks": "settings/frameworks/",
        "framework": f"settings/frameworks/{study.frameworks.first().pk}/",
    }
    sign_in(page, live_server, admin)
    for name, path in screens.items():
        assert page.goto(f"{live_server.url}/studies/pilot/{path}").ok
        check_screen(page, name)
