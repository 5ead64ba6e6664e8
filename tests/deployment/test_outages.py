"""What a rater sees when the real thing fails. `python -m benchmarks.load faults` does the rest, under load."""

import csv
import io
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from tests.support import cast
from tests.support.servers import private_redis
from tests.support.stack import is_healthy

pytestmark = [pytest.mark.slow, pytest.mark.browser]

SLOWLY = {"timeout": 60_000}


def open_workspace(page, server):
    page.goto(f"{server.url}/studies/pilot/rate/")
    page.locator("[name=login]").fill("rater@example.org")
    page.locator("[name=password]").fill(cast.PASSWORD)
    page.keyboard.press("Enter")
    page.locator("#workspace[data-ready]").wait_for()


def stored_scores(installation, study):
    rows = csv.DictReader(io.StringIO(installation.run("export", "pilot", "ratings").stdout))
    return ["".join(row[key] for key in cast.answers(study)) for row in rows]


def rate_through(outage, page):
    with outage:
        page.keyboard.type("54321234\n")
        expect(page.locator("#save-state")).to_contain_text(
            "Not saved: the server could not store it", **SLOWLY
        )
        expect(page.locator(".scale input:checked")).to_have_count(8)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Item 2", **SLOWLY)


def test_with_the_database_down_a_save_fails_visibly_and_can_be_repeated(
    install_pilot, study, postgresql, page
):
    @contextmanager
    def database_down():
        postgresql.kill()
        yield
        assert not is_healthy(server.url)
        postgresql.start()
        assert is_healthy(server.url)

    installation = install_pilot(DATABASE_URL=postgresql.url)
    with installation.serve("serve", "--no-worker") as server:
        open_workspace(page, server)
        rate_through(database_down(), page)
    assert stored_scores(installation, study) == ["54321234"]


@pytest.mark.skipif(
    not hasattr(psutil, "RLIMIT_FSIZE"), reason="a running process's limits cannot be set here"
)
def test_with_the_disk_full_a_save_fails_visibly_and_can_be_repeated(install_pilot, study, page):
    @contextmanager
    def disk_full():
        process = psutil.Process(server.process.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))  # every write to a file fails
        yield
        process.rlimit(psutil.RLIMIT_FSIZE, usual)

    installation = install_pilot()
    with installation.serve("serve", "--no-worker") as server:
        open_workspace(page, server)
        rate_through(disk_full(), page)
    assert stored_scores(installation, study) == ["54321234"]
    assert "whole" in installation.run("verify").stdout


def test_with_redis_down_signing_in_and_rating_go_on(install_pilot, study, private_server, page):
    redis = private_server(private_redis())
    redis.kill()
    installation = install_pilot(REDIS_URL=redis.url)
    with installation.serve() as server:
        open_workspace(page, server)
        page.keyboard.type("54321234\n")
        expect(page.locator("h1")).to_have_text("Item 2", **SLOWLY)
    assert stored_scores(installation, study) == ["54321234"]
