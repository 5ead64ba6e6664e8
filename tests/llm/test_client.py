import time
from contextlib import closing

import pytest

from annotate.llm import Client, Endpoint, EndpointError, Outcome, Parameters, RequestFailed, read_response
from tests.llm.server import KEY, Answer, error, model_server, says


@pytest.fixture
def server():
    with model_server() as running:
        yield running


def ask(server, parameters=None, **settings):
    endpoint = Endpoint(
        name="local", url=server.url, models=("small",), **{"key": KEY, "retries": 2, **settings}
    )
    with closing(Client(endpoint)) as client:
        return client.complete("small", [{"role": "user", "content": "Hi"}], parameters or Parameters())


def test_a_reply_comes_with_its_raw_body_and_usage(server):
    server.script = [answer := says("Hello", tokens=42)]
    completion = ask(server, Parameters(max_tokens=9, temperature=0))
    assert (completion.text, completion.tokens, completion.model) == ("Hello", 42, "small-2025-01")
    assert completion.raw == answer.body
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert server.requests == [
        {"model": "small", "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 9, "temperature": 0}
    ]


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks(server):
    server.script = [error(429, wait_ms=150), says("Hello")]
    ask(server)  # the first call pays for imports
    server.script = [error(429, wait_ms=150), says("Hello")]
    started = time.monotonic()
    assert ask(server).text == "Hello"
    assert time.monotonic() - started >= 0.15


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_lasting_fault_fails_after_the_retries(server, status):
    server.respond = lambda request: error(status)
    with pytest.raises(RequestFailed, match=f"HTTP {status}") as failure:
        ask(server)
    assert len(server.requests) == 3
    assert not failure.value.fatal


def test_a_hang_times_out(server):
    server.script = [Answer(hang=True)]
    with pytest.raises(RequestFailed, match=r"within 0\.2 seconds"):
        ask(server, timeout=0.2, retries=0)


@pytest.mark.parametrize(
    "body", ['{"choices": [', "<html>", "[]", '{"choices": []}', '{"choices": [{"message": {"content": 3}}]}']
)
def test_a_body_that_is_no_completion_is_kept(server, body):
    server.script = [Answer(body)]
    with pytest.raises(RequestFailed, match="not a chat completion") as failure:
        ask(server)
    assert failure.value.raw == body


@pytest.mark.parametrize(
    "answer", [error(401), error(403), error(404), error(429, code="insufficient_quota")], ids=str
)
def test_faults_that_would_meet_every_request_are_fatal(server, answer):
    server.respond = lambda request: answer
    with pytest.raises(RequestFailed) as failure:
        ask(server)
    assert failure.value.fatal


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (says(None, refusal="No."), Outcome.REFUSED),
        (says("Half", finish_reason="content_filter"), Outcome.REFUSED),
        (error(400, code="content_filter"), Outcome.REFUSED),
        (says("Half", finish_reason="length"), Outcome.TRUNCATED),
        (says(None), Outcome.EMPTY),
        (says("I can't help with that."), Outcome.ANSWERED),
    ],
)
def test_replies_that_are_not_whole_are_named(server, answer, outcome):
    server.script = [answer]
    assert read_response(ask(server)).outcome == outcome


@pytest.mark.parametrize("status", [400, 401])
def test_an_echoed_key_is_not_kept(server, status, caplog):
    caplog.set_level("DEBUG")
    server.script = [error(status, message=f"Bad key {KEY}")]
    with pytest.raises(RequestFailed) as failure:
        ask(server)
    assert KEY not in f"{failure.value} {failure.value.raw} {caplog.text}"


def test_credentials_for_another_provider_are_not_sent(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "planted")
    ask(server, key="")
    assert "planted" not in str(server.headers[0])


def test_a_redirect_is_not_followed(server):
    with model_server() as other:
        server.script = [Answer(status=307, headers={"Location": f"{other.url}/chat/completions"})]
        with pytest.raises(RequestFailed, match="redirects"):
            ask(server)
        assert other.requests == []


def test_characters_that_a_database_refuses_are_replaced(server):
    server.script = [says("a\x00b\ud800")]
    assert ask(server).text == "a\ufffdb\ufffd"


def test_a_missing_extra_is_named(server, monkeypatch):
    monkeypatch.setattr("annotate.llm.client.find_spec", lambda name: None)
    with pytest.raises(EndpointError, match="`models` extra"):
        ask(server)
