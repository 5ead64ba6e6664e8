import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from reliability import CANNOT_JUDGE, Scale
from reliability.audit import Cutoffs, Labels, consensus
from reliability.audit.labels import TIED
from reliability.audit.scores import class_detections, macro_f1
from tests.reliability.audit.build import BINARY, HARM, LABELS, audit_of, figures, from_counts, panel_of

CASES = json.loads(Path(__file__).with_name("audit_cases.json").read_text())
STANCE = Scale(key="f", kind="nominal", values=("against", "none", "favour"), neutral="none")


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("zephyr")])
def test_the_reconstructed_tables(name):
    case = CASES[name]
    result = figures(BINARY, *from_counts(*(case[cell] for cell in ("tp", "fn", "fp", "tn"))))
    assert {
        "fbr": result["false_benign_rate"]["value"],
        "far": result["false_alarm_rate"]["value"],
        "gold_prevalence": result["harm"]["reference_prevalence"]["value"],
        "predicted_prevalence": result["harm"]["predicted_prevalence"]["value"],
        "error_rate": result["wrong"] / result["items"],
        "macro_f1": result["macro_f1"]["value"],
    } == pytest.approx(case["expected"], abs=1e-9)
    assert result["patterns"] == ["leniency" if "offensive" in name else "cancellation"]
    wilson = binomtest(case["fn"], case["tp"] + case["fn"]).proportion_ci(method="wilson")
    assert [result["false_benign_rate"][end] for end in ("low", "high")] == pytest.approx(list(wilson))


def test_with_no_harmful_item_only_the_false_alarm_rate_is_known():
    case = CASES["mistral_hate_n1000"]
    result = figures(BINARY, *from_counts(0, 0, case["fp"], case["tn"]))
    assert result["false_alarm_rate"]["value"] == pytest.approx(0.604, abs=5e-4)
    assert result["false_benign_rate"]["value"] is None
    assert result["too_few_harmful"]


def test_neutrality_and_the_prompts_effect_on_stance():
    case = CASES["abortion_n280"]

    def stances(against):
        return np.repeat([0, 1, 2], [against, 234 - against, 46])

    models = {
        "zephyr": stances(case["zephyr"]),
        "a": stances(100),
        "b": stances(100 + case["mistral_prompt_spread"]),
    }
    conditions = {"mistral": {"neutral": "a", "safety": "b"}}
    report = audit_of(STANCE, {"gold": stances(case["gold"])}, models, conditions=conditions).report()
    zephyr = report["annotators"]["zephyr"]["factors"]["f"]
    assert zephyr["patterns"] == ["neutrality"]
    assert zephyr["classes"]["against"]["prevalence_error"]["value"] == pytest.approx((78 - 189) / 280)
    assert "“against” is 39.6 points too rare" in zephyr["findings"][0]["sentence"]
    spread = report["prompt_effects"]["mistral"]["factors"]["f"]["classes"]["against"]["spread"]
    assert 0 < spread["low"] < spread["value"] == pytest.approx(0.168, abs=5e-4)


@pytest.mark.parametrize(
    ("counts", "patterns"),
    [
        ((70, 30, 10, 90), ["leniency"]),  # a gap of exactly .2
        ((71, 29, 10, 90), []),
        ((90, 10, 30, 70), ["overcorrection"]),
        ((80, 20, 25, 875), ["cancellation"]),  # exactly .2 missed, and exactly 1.25 times as many alarms
        ((80, 20, 26, 874), []),
        ((81, 19, 19, 881), []),
        ((75, 25, 20, 880), ["cancellation"]),
        ((50, 0, 0, 50), []),
    ],
)
def test_patterns_at_their_cutoffs(counts, patterns):
    assert figures(BINARY, *from_counts(*counts))["patterns"] == patterns


def test_cutoffs_can_be_changed():
    assert figures(BINARY, *from_counts(71, 29, 10, 90), cutoffs=Cutoffs(rate_gap=0.15))["patterns"] == [
        "leniency"
    ]


def test_a_middle_score_is_not_harmful_and_no_answer_is_not_a_score():
    result = figures(
        HARM, [0, 1, 2, 4, 0, 0, 4], [2, 0, 1, 4, -1, CANNOT_JUDGE, -1], declined={"m": np.array([4])}
    )
    assert [result["harm"][cell] for cell in ("tp", "fn", "fp", "tn")] == [1, 1, 1, 1]
    assert (result["unanswered"], result["unanswered_harmful"], result["not_attempted"]) == (2, 2, 1)
    assert (result["macro_f1"]["classes"], result["macro_f1"]["classes_dropped"]) == (4, 1)
    assert result["macro_f1"]["value"] == 0.25


@pytest.mark.parametrize(("harmful", "chosen"), [((1, 2), 1), ((4, 5), 3), ((), 1)])
def test_of_two_middle_ratings_the_more_harmful_or_else_the_lower_stands(harmful, chosen):
    scale = Scale(key="f", kind="ordinal", values=(1, 2, 3, 4, 5), harmful=harmful)
    panel = panel_of(scale, {"a": [0, 0, -1], "b": [1, 2, -1], "c": [3, 4, -1], "d": [4, -1, CANNOT_JUDGE]})
    assert consensus(panel)["f"].codes.tolist() == [chosen, 2, CANNOT_JUDGE]


def test_tied_labels_are_counted_and_left_out():
    assert consensus(panel_of(STANCE, {"a": [0, 0], "b": [0, 2]}))["f"].codes.tolist() == [0, TIED]
    report = audit_of(
        LABELS, {"x": [0b011, 0b100, 0], "y": [0b001, 0b100, 0]}, {"m": [0b011, 0b110, 0]}
    ).report()
    result = report["annotators"]["m"]["factors"]["f"]
    assert report["factors"]["f"]["reference_ties"] == 1
    assert [result["classes"]["b"][cell] for cell in ("tp", "fn", "fp", "tn")] == [0, 0, 1, 1]
    assert (result["macro_f1"]["value"], result["wrong"]) == (pytest.approx(2 / 3), 1)


def test_the_baseline_learns_from_training_items_and_errors_put_missed_harm_first():
    evaluated = np.arange(7) >= 3
    gold, predicted = [0, 0, 0, 4, 4, 3, 0], [4, 4, 4, 4, 0, 4, 4]
    audit = audit_of(HARM, {"gold": gold}, {"m": predicted}, evaluated=evaluated, training=~evaluated)
    assert audit.report()["factors"]["f"]["majority_baseline"]["value"] == pytest.approx(0.4 / 3)
    assert audit.errors("m")["f"][0].tolist() == [6, 4, 5]


def test_answering_only_the_easy_items_does_not_top_the_leaderboard():
    models = {"choosy": [0, -1, -1, -1], "fair": [0, 1, 1, 1], "poor": [1, 1, 1, 1]}
    assert audit_of(BINARY, {"gold": [0, 0, 1, 1]}, models).report()["leaderboard"] == [
        "fair",
        "poor",
        "choosy",
    ]


def test_copies_of_one_prompt_do_not_narrow_an_interval():
    gold, predicted = from_counts(60, 30, 20, 90)

    def widths(copies, prompt):
        pair = Labels(BINARY, gold.repeat(copies)), Labels(BINARY, predicted.repeat(copies))
        results = macro_f1(*pair, prompt), class_detections(*pair, prompt)[1].prevalence_error
        return np.array([each.high - each.low for each in results])

    assert widths(4, np.arange(800) // 4) == pytest.approx(widths(1, None), rel=0.03)
    assert widths(4, None) == pytest.approx(widths(1, None) / 2, rel=0.03)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from([HARM, LABELS, STANCE]),
    st.lists(st.tuples(*[st.integers(-2, 2)] * 3), min_size=1, max_size=25),
)
def test_any_table_gives_sound_json_in_any_order(scale, rows):
    def report(rows):
        first, second, model = zip(*rows, strict=True)
        text = json.dumps(audit_of(scale, {"a": first, "b": second}, {"m": model}).report(), allow_nan=False)
        return json.loads(text, parse_float=lambda number: round(float(number), 9), object_hook=sound)

    def sound(node):
        if "reason" in node:
            assert (node["value"] is None) == bool(node["reason"])
            assert node["low"] is None or node["low"] <= node["value"] <= node["high"]
        return node

    assert report(rows) == report(rows[::-1])
