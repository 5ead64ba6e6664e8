"""Driving Chromium."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from django.conf import settings

from tests.support.cast import client_of

DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
AXE_RULES = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"],
    "resultTypes": ["violations"],
}


def sign_in(page, live_server, user):
    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies(
        [{"name": name, "value": client_of(user).cookies[name].value, "url": live_server.url}]
    )


def check_screen(page, name):
    """One <main>, no WCAG 2.2 AA violation and no sideways scroll. DISSENSUS_TEST_SCREENSHOTS keeps pictures."""
    assert page.locator("main").count() == 1
    for label, size in (("phone", PHONE), ("desktop", DESKTOP)):
        page.set_viewport_size(size)
        if folder := os.environ.get("DISSENSUS_TEST_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{label}.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], (
            f"{name} scrolls sideways"
        )
    results = Axe().run(page, options=AXE_RULES)
    assert not results.violations_count, results.generate_report()
