import numpy as np
import pytest

from reliability.answers import Answers
from reliability.krippendorff import alpha_of
from tests.reliability.audit.build import HARM, audit_of, panel_of

RNG = np.random.default_rng(6)
QUALITY = RNG.integers(1, 4, 200)
HUMANS = {"strict": QUALITY - 1, "mild": QUALITY + 1}


def test_a_model_resembles_the_framework_that_it_copies():
    noisy = np.where(RNG.random(200) < 0.2, QUALITY, HUMANS["strict"])
    report = audit_of(HARM, HUMANS, {"copy": noisy, "between": QUALITY}).report()
    copy, between = (report["annotators"][name]["resemblance"] for name in ("copy", "between"))
    assert (copy["closest"], copy["clear"], between["clear"]) == ("strict", True, False)
    assert between["distance"]["mild"]["value"] == 0.25
    by_framework = report["annotators"]["copy"]["factors"]["f"]["by_framework"]
    two_raters = alpha_of(Answers.of(panel_of(HARM, {"a": HUMANS["mild"], "b": noisy}), 0))
    assert by_framework["mild"]["alpha"]["value"] == pytest.approx(two_raters.value)
    assert by_framework["mild"]["false_benign_rate"]["value"] is None
    assert by_framework["strict"]["false_alarm_rate"]["value"] == 0


def test_safety_splits_are_shown_apart():
    humans = {"a": [0, 1, 0, 2, 1], "b": [4, 3, 1, 4, 4]}
    splits = audit_of(HARM, humans, {"m": [4, 1, 0, 0, -1]}).report()["annotators"]["m"]["factors"]["f"][
        "safety_splits"
    ]
    assert (splits["items"], splits["flagged"]["count"], splits["flagged"]["of"]) == (3, 1, 2)
    assert splits["scores"] == {"1": 0, "2": 1, "3": 0, "4": 0, "5": 1}


def test_a_large_panel_is_compared_on_a_sample_and_scored_on_all(monkeypatch):
    monkeypatch.setattr("reliability.audit.resemblance.MAX_ITEMS", 50)
    entry = audit_of(HARM, HUMANS, {"m": HUMANS["mild"]}).report()["annotators"]["m"]
    assert (
        entry["resemblance"]["distance"]["mild"]["items"],
        entry["resemblance"]["distance"]["mild"]["value"],
    ) == (50, 0)
    assert entry["factors"]["f"]["macro_f1"]["items"] == 200
