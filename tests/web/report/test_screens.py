import pytest
from playwright.sync_api import expect

from annotate.domain.background import worker_pulse
from annotate.domain.statistics import snapshots
from tests.support import cast, rated
from tests.support.browser import check_screen, sign_in

pytestmark = pytest.mark.browser


def test_the_dashboard_updates_around_its_reader(live_server, page, study, admin):
    _, items = rated.simulate(study, raters=4, items=24)
    worker_pulse.record()
    sign_in(page, live_server, admin)
    page.goto(f"{live_server.url}/studies/pilot/report/")
    page.locator("#raters .exhibit-table > summary").first.click()
    page.evaluate("scrollTo(0, 0)")  # axe counts whatever has scrolled under the contents bar as too small
    check_screen(page, "report")
    link = page.locator("#raters .chart a").first
    link.focus()
    address = link.get_attribute("href")

    strictest = cast.make_annotator(study, "Newcomer")
    rated.store(study, [(strictest, item, {"harm": 1, "warmth": 1}) for item in items])
    snapshots.recompute(study.pk)
    expect(link).to_contain_text("Newcomer", timeout=20_000)
    expect(page.locator("#raters table").first.get_by_text("Newcomer")).to_be_visible()
    assert page.evaluate("document.activeElement.getAttribute('href')") == address
    patched = page.locator("#report-figures").text_content()
    page.reload()
    assert page.locator("#report-figures").text_content() == patched

    page.context.set_offline(True)
    expect(page.get_by_text("The server cannot be reached")).to_be_visible(timeout=20_000)
    page.context.set_offline(False)
    link.click()
    check_screen(page, "report-items")


def test_a_crowd_of_raters_is_a_link_away(live_server, page, study, admin):
    rated.simulate(study, raters=17, items=6)
    sign_in(page, live_server, admin)
    page.goto(f"{live_server.url}/studies/pilot/report/")
    page.get_by_role("link", name="See every rater").click()
    expect(page.get_by_role("region", name="The raters").locator("tbody tr")).to_have_count(17)
    check_screen(page, "report-raters")


def test_the_preview_follows_typing_and_a_context_can_be_added(live_server, page, study, admin):
    rated.simulate(study, raters=3, items=24)
    sign_in(page, live_server, admin)
    page.goto(f"{live_server.url}/studies/pilot/settings/escalation/")
    page.get_by_label("MAD, as a percentage").fill("1")
    expect(page.locator("#preview strong").first).to_be_visible(timeout=20_000)
    check_screen(page, "thresholds")
    page.get_by_label("MAD, as a percentage").fill("500")
    expect(page.locator("#preview")).to_contain_text("less than or equal to 100", timeout=20_000)

    page.goto(f"{live_server.url}/studies/pilot/settings/contexts/")
    page.get_by_label("Name").fill("Crisis line")
    page.get_by_label("Weight of Safety-first").fill("2")
    page.get_by_role("button", name="Save context").click()
    expect(page.locator(".facts")).to_contain_text("Safety-first50%")
    check_screen(page, "contexts")
