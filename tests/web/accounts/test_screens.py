import pytest

from tests.support.browser import check_screen, sign_in


@pytest.mark.browser
def test_front_page(live_server, page, admin):
    sign_in(page, live_server, admin)
    page.goto(live_server.url)
    check_screen(page, "home")
