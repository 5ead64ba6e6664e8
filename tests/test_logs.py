import json
import logging
import sqlite3

import pytest

from annotate.domain.people import invitations
from annotate.logs import JsonFormatter

CLINICAL = "I have felt hopeless"
TOKEN = "Zx-9" * 10


@pytest.fixture
def lines(caplog):
    caplog.handler.setFormatter(JsonFormatter())
    caplog.set_level(logging.INFO, "annotate")
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_an_error_gives_its_kind_code_and_place_but_not_its_text(lines):
    try:
        try:
            sqlite3.connect(":memory:").execute(CLINICAL)
        except sqlite3.Error as cause:
            raise ValueError(CLINICAL) from cause
    except ValueError:
        logging.getLogger("annotate.domain.background.jobs").exception("Job %s failed", 7)
    [line] = lines()
    assert (line["level"], line["message"]) == ("error", "Job 7 failed")
    assert line["errors"] == ["builtins.ValueError", "sqlite3.OperationalError SQLITE_ERROR"]
    assert line["stack"][0].endswith("but_not_its_text")
    assert "hopeless" not in str(line)


def test_what_other_libraries_quote_is_left_out(lines):
    other = logging.getLogger("celery")
    other.error(
        "Task %(name)s raised %(exc)s", {"name": "annotate.tasks.sweep", "exc": repr(KeyError(CLINICAL))}
    )
    other.error("Try %d of %r: %s", 2, CLINICAL, ConnectionRefusedError(111, "Connection refused"))
    other.error(f"Serving /join/{TOKEN}/?q=hopeless through redis://:hunter2@redis:6379")
    other.error(ValueError(CLINICAL))
    assert [line["message"] for line in lines()] == [
        "Task annotate.tasks.sweep raised …",
        "Try 2 of '…': builtins.ConnectionRefusedError Connection refused",
        "Serving /join/…/?… through redis://…@redis:6379",
        "ValueError",
    ]


def test_a_request_is_logged_by_its_route(lines, client, rater):
    token = invitations.issue_operator_token()
    client.force_login(rater)
    client.get(f"/join/{token}/", {"search": CLINICAL})
    [line] = lines()
    assert (line["route"], line["status"], line["user"]) == ("join/<slug:token>/", 200, str(rater.pk))
    assert token not in str(line)
    assert "hopeless" not in str(line)
