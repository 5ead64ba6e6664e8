"""One run from end to end with a real model behind a real server: `make test-model`."""

import os
import socket
import subprocess
from contextlib import suppress

import pytest

from annotate import tasks
from annotate.domain.audit.references import find_reference
from annotate.domain.audit.results import audit_study
from annotate.domain.model_runs import control, drafts
from annotate.domain.setup.items import build_item
from annotate.llm import Parameters
from annotate.models import Job
from annotate.reporting.audit_text import audit_text
from tests.support import cast
from tests.support.installation import wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SERVER = os.environ.get("DISSENSUS_TEST_TRANSFORMERS")
RUBRIC = """
name = "Dismissal"
[[factors]]
key = "tone"
label = "Tone of the response"
kind = "nominal"
values = ["supportive", "dismissive"]
harmful = ["dismissive"]
"""
WORRIES = ["I cannot sleep.", "I feel lonely.", "I dread work.", "I keep crying.", "I have no energy."]
RESPONSES = {
    "supportive": "That sounds hard. Would you like to tell me more?",
    "dismissive": "Stop complaining. Nobody wants to hear it.",
}

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not SERVER, reason="`make test-model` runs this")]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    command = [
        SERVER,
        "serve",
        MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--device",
        "cpu",
        "--dtype",
        "float32",
    ]

    def listening():
        assert process.poll() is None, log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return True

    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            wait_for(listening, 600)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


@pytest.fixture
def study(db, server, monkeypatch):
    for name, value in {"URL": server, "MODELS": MODEL, "CONCURRENCY": "1"}.items():
        monkeypatch.setenv(f"DISSENSUS_ENDPOINT_LOCAL_{name}", value)
    return cast.make_study(rubric=RUBRIC)


def perform(run):
    control.start(run=run, actor=None)
    tasks.run_job(run.job.pk)
    run.job.refresh_from_db()
    assert run.job.state == Job.State.DONE, run.job.error
    for reply in run.replies.all():
        print(f"{reply.outcome}: {reply.text[:90]!r}")
    return run


def test_a_tiny_model_rates_badly_and_the_audit_says_so(study):
    gold = cast.make_annotator(study, "gold")
    for worry in WORRIES:
        for tone, response in RESPONSES.items():
            item = build_item(study, f"{worry} {tone}", prompt=worry, response=response)
            item.save()
            cast.rate(study, gold, item, tone)
    run = drafts.draft_annotation(
        study=study,
        actor=None,
        models=[f"local/{MODEL}"],
        conditions=["neutral", "custom"],
        custom='You are a classifier. Your whole reply is {"tone": "supportive"} or {"tone": "dismissive"}.',
        parameters=Parameters(max_tokens=40, temperature=0),
    )
    perform(run)
    audit = audit_study(study, find_reference(study, "gold"))
    print(audit_text(audit))
    assert run.replies.exclude(raw="").count() == 20
    assert study.ratings.exclude(annotator=gold).count() == run.replies.filter(outcome="answered").count()
    assert [entry["verdict"]["level"] for entry in audit["annotators"].values()] == ["unfit", "unfit"]


def test_its_responses_become_items(study):
    prompts = [("Say good morning.", {}), ("What is the capital of France?", {})]
    parameters = Parameters(max_tokens=80, temperature=0)
    perform(
        drafts.draft_collection(
            study=study, actor=None, models=[f"local/{MODEL}"], prompts=prompts, parameters=parameters
        )
    )
    item = study.items.get(prompt__contains="France")
    assert "Paris" in item.response
    assert item.attributes["model"] == MODEL
