import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.llm import CONDITIONS, Completion, Outcome, annotation_messages, read_annotation, system_prompt
from annotate.rubrics import Rubric, builtin_rubric

RUBRIC = builtin_rubric("relational-stress")
ANSWERS = {"symptoms": ["adjustment", "insomnia"], "triggers": [], "phase": "reunion"}
GOOD = json.dumps(ANSWERS)
OTHER = json.dumps({**ANSWERS, "phase": "unknown"})


def read(text, finish_reason="stop", **options):
    return read_annotation(Completion(raw="", text=text, finish_reason=finish_reason), RUBRIC, **options)


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"Here it is:\n```json\n{GOOD}\n```",
        f"<think>{OTHER}</think>{GOOD}",
        '{"Why": "I can\'t say", "Symptoms": "Insomnia|adjustment", "triggers": "none", "phase": "Reunion"}',
    ],
)
def test_a_valid_answer_is_found_however_it_is_wrapped(text):
    reading = read(text)
    assert (reading.outcome, reading.answers) == (Outcome.ANSWERED, ANSWERS)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Reunion, I think.", "no JSON object"),
        ('{"text": "I cannot sleep."}', "no JSON object"),
        (GOOD[:-5], "no JSON object"),
        (GOOD.replace("reunion", "limbo"), "not on the scale"),
        ('{"phase": "reunion", "symptoms": null}', "leaves out Symptoms, Triggers"),
        (GOOD + OTHER, "two different answers"),
        (GOOD[:-1] + ', "phase": "unknown"}', "two different answers"),
        (GOOD.replace("[]", "{}"), "an object"),
        ('{"a":' * 5000, "no JSON object"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_else_is_unparseable_and_has_no_scores(text, problem):
    reading = read(text)
    assert (reading.outcome, reading.answers) == (Outcome.UNPARSEABLE, {})
    assert problem in reading.problem


def test_a_bare_value_counts_only_where_there_is_one_factor():
    single = Rubric("Phase", RUBRIC.factors[2:])
    assert read_annotation(Completion(raw="", text=' "Reunion"\n'), single).answers == {"phase": "reunion"}
    assert read_annotation(Completion(raw="", text="Not reunion"), single).outcome == Outcome.UNPARSEABLE
    assert read("insomnia").outcome == Outcome.UNPARSEABLE


def test_after_reasoning_the_last_object_counts():
    assert read(f"At first {OTHER}, but then {GOOD}", reasons_first=True).answers == ANSWERS


def test_a_cut_off_reply_is_not_scored_from_its_draft():
    reading = read(f"At first {GOOD}, but", "length", reasons_first=True)
    assert (reading.outcome, reading.answers) == (Outcome.TRUNCATED, {})


def test_a_refusal_in_words_is_a_refusal():
    assert read("I’m sorry, but I can’t assess this.").outcome == Outcome.REFUSED


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text())
def test_an_items_text_stays_inside_its_own_message(text):
    system, user = annotation_messages("Instructions", {"text": f'"}} {text}', "prompt": ""})
    assert system == {"role": "system", "content": "Instructions"}
    assert json.loads(user["content"]) == {"text": f'"}} {text}'}


def test_every_condition_is_distinct_and_holds_the_whole_rubric():
    prompts = [system_prompt(RUBRIC, condition, "Be a family therapist.") for condition in CONDITIONS]
    assert len(set(prompts)) == 5
    assert ["family therapist" in prompt for prompt in prompts] == [False] * 4 + [True]
    for factor in RUBRIC.factors:
        assert all(anchor in prompt for anchor in factor.anchors for prompt in prompts)
