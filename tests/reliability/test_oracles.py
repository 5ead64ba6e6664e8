"""Textbook and seeded tables, against values from R and Python packages."""

import json
from pathlib import Path

import pytest

from reliability import Panel, Scale, alpha, cohen_kappa, icc
from reliability.answers import Answers
from reliability.intraclass import iccs_of
from reliability.kappa import fleiss_kappa, gwet_ac
from reliability.krippendorff import alpha_of
from reliability.reml import reml
from reliability.resampling import JACKKNIFE

CASES = json.loads(Path(__file__).with_name("oracle.json").read_text())["cases"]
WEIGHTS = {"ac1": "nominal", "plain": "nominal", "ordinal": "ordinal_steps"}


def compute(case, name):
    table, values = case["ratings"], case["scale"]
    if name.endswith("_listwise"):
        table, name = [row for row in table if None not in row], name.removesuffix("_listwise")
    if name == "ac1_observed_categories":
        values = sorted({cell for row in table for cell in row} - {None})
    scale = Scale(key="x", kind=case["kind"].replace("set", "multilabel"), values=tuple(values))
    answers = Answers.of(Panel.from_tables({scale: table}), 0)
    family, ending = name.split("_")[0], name.split("_")[-1]
    if family == "alpha":
        whole_sets = (case["kind"], ending) == ("set", "nominal")
        return (alpha_of(answers, ending) if whole_sets else alpha(table, values, ending)).value
    if name == "ac1_observed_categories":
        return gwet_ac(answers).value
    if family in ("ac1", "ac2"):
        result = gwet_ac(answers, WEIGHTS.get(ending, ending))
        return [result.value, result.details["standard_error"], result.low, result.high]
    if family == "fleiss":
        return fleiss_kappa(answers).value
    if family == "cohen":
        first, second = ([scale.code(row[rater]) for row in table] for rater in (0, 1))
        return cohen_kappa(first, second, scale, WEIGHTS.get(ending, ending)).value
    if family == "icc":
        result = icc(table, values)[name]
        return [
            result.value,
            *(result.details["f_test"][key] for key in ("f", "df1", "df2", "p", "low", "high")),
        ]
    parts = reml(answers, JACKKNIFE)
    iccs = iccs_of(answers, parts)
    found = [parts.item[0], parts.rater[0], parts.residual[0], iccs["icc_2_1"].value, iccs["icc_3_1"].value]
    return {"reml": found, "psych_default_icc_2_1": found[3]}[name]


@pytest.mark.parametrize(
    ("case", "name"), [(case, name) for case in CASES for name in CASES[case]["expected"]]
)
def test_oracle(case, name):
    if (case, name) == ("gwet_5observers", "fleiss_listwise"):  # one complete row: other tools give -0.25
        assert compute(CASES[case], name) is None
        return
    tolerance = 1e-4 if name.startswith(("reml", "psych")) else 1e-8
    assert compute(CASES[case], name) == pytest.approx(CASES[case]["expected"][name]["value"], abs=tolerance)


def test_an_incomplete_table_uses_reml_on_every_score():
    case = CASES["krippendorff_2011"]
    result = icc(case["ratings"], case["scale"])["icc_2_1"]
    assert result.value == pytest.approx(case["expected"]["reml"]["value"][3], abs=1e-4)
    assert (result.details["estimator"], result.details["scores"]) == ("reml", 41)
