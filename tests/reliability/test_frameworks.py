from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from benchmarks.simulated_panels import Simulation
from reliability import Panel
from reliability.answers import Answers
from reliability.frameworks.membership import Membership
from reliability.frameworks.permutation import framework_test
from reliability.frameworks.variance import split, variance_splits
from tests.reliability.panels import QUALITY, rows_of

pytestmark = pytest.mark.filterwarnings("error")
NINE = Simulation(groups=(3, 3, 3), prompts=30, factors=2, fixed_raters=False)


def members(panel):
    return Membership.of(panel, Answers.each(panel))


@pytest.mark.parametrize(
    ("groups", "groupings"),
    [((2, 2, 2), 15), ((3, 3, 3), 280), ((1, 2, 2, 3), 840), ((1, 1, 4), 15), ((4, 5), 126)],
)
def test_smallest_attainable_p(groups, groupings):
    test = framework_test(members(replace(NINE, groups=groups, item_by_framework=2).draw(1)))
    assert (test.details["method"], test.details["groupings"]) == ("exact", groupings)
    assert test.value == test.details["smallest_p"] == pytest.approx(2 / groupings)


@pytest.mark.parametrize("seed", range(3))
def test_both_parts_against_every_permutation(seed):
    panel = replace(NINE, groups=(1, 2, 3)).draw(seed)
    cube = panel.codes.reshape(120, 6, 2).transpose(1, 0, 2).astype(float)
    cube -= cube.mean(axis=0)
    offsets = cube.mean(axis=1)
    observed = (0, 1, 1, 2, 2, 2)
    details = framework_test(members(panel)).details
    for part, features in (("offsets", offsets), ("profiles", cube - offsets[:, None])):
        between = {
            labels: sum(
                (g + 1) * np.square(features[np.equal(labels, g)].mean(axis=0)).sum() for g in range(3)
            )
            for labels in set(permutations(observed))
        }
        hits = [value >= between[observed] - 1e-9 for value in between.values()]
        assert details[part]["value"] == pytest.approx(np.mean(hits))


def test_leniency_by_framework_shows_in_the_offsets_alone():
    test = framework_test(
        members(replace(NINE, groups=(4, 6, 8), per_item=4, framework=1, rater=0.2).draw(2))
    )
    assert test.details["offsets"]["value"] < 0.001 < 0.05 < test.details["profiles"]["value"]


def test_assignment_by_framework_is_not_taken_for_an_effect():
    """Most items go to one rater of each framework, so raters of one framework seldom meet."""
    p = []
    for seed in range(20):
        panel = NINE.draw(seed)
        seat = np.random.default_rng(seed).integers(3, size=(120, 3))[panel.item, panel.framework]
        kept = rows_of(panel, (panel.rater % 3 == seat) | (panel.item < 4))
        p.append(framework_test(members(kept)).details["profiles"]["value"])
    assert 0.3 < np.mean(p) < 0.7


def test_raters_of_one_framework_who_never_meet():
    found = members(replace(NINE, mixed=True, framework=1, rater=0.1).draw(3))
    test, (_, overall) = framework_test(found), variance_splits(found)
    assert test.details["profiles"]["value"] is None
    assert test.value == 2 * test.details["offsets"]["value"] < 0.05
    assert overall["shares"]["item_by_framework"] is None
    assert "holds both" in overall["note"]


@pytest.mark.parametrize(
    ("frameworks", "reason"),
    [
        (["a", "b", "c", "d"], "cannot be told from person"),
        (["a", "a", "a", "a"], "two declared frameworks"),
        (["a", "a", "undeclared", "undeclared"], "two declared frameworks"),
    ],
)
def test_frameworks_that_cannot_be_compared(frameworks, reason):
    found = members(Panel.from_tables({QUALITY: [[1, 2, 3, 4], [2, 2, 5, 4]]}, frameworks=frameworks))
    assert reason in framework_test(found).reason
    assert reason in variance_splits(found)[1]["reason"]


def test_frameworks_that_share_no_item():
    table = [[1, 2, None, None], [3, 3, None, None], [None, None, 4, 5], [None, None, 5, 5]]
    panel = Panel.from_tables({QUALITY: table}, frameworks=["a", "a", "b", "b"])
    assert "cannot be told from item" in framework_test(members(panel)).reason


def test_a_rater_who_changed_framework_counts_under_the_main_one():
    panel = NINE.draw(4)
    early = (panel.rater == 0) & (panel.item < 20)
    changed = replace(panel, framework=np.where(early, 1, panel.framework))
    assert framework_test(members(changed)) == framework_test(members(rows_of(panel, ~early)))


def test_a_balanced_split_is_the_textbook_one():
    panel = replace(NINE, framework=0.5, item_by_framework=0.4).draw(5)
    y = panel.codes[:, 0].reshape(120, 3, 3) / 4
    y -= y.mean(axis=(1, 2), keepdims=True)
    framework = y.mean(axis=(0, 2), keepdims=True)
    rater, cell = y.mean(axis=0, keepdims=True) - framework, y.mean(axis=2, keepdims=True) - framework
    error = np.square(y - framework - rater - cell).sum() / (119 * 6)
    f, r, c = (
        360 * np.square(framework).sum() / 2,
        120 * np.square(rater).sum() / 6,
        np.square(cell).sum() * 3 / 238,
    )
    expected = [(f - r - c + error) / 360, (r - error) / 120, (c - error) / 3, error]
    assert split(Answers.of(panel, 0)) == pytest.approx(expected)


def test_an_unequal_sparse_split_is_unbiased():
    """The estimates are quadratic forms, so their expectation is their sum over an effect's indicators."""
    answers = Answers.of(Simulation(groups=(2, 3, 4), prompts=5, per_item=5).draw(6), 0)
    cell, row = answers.item * 3 + answers.framework, np.arange(len(answers.item))
    unit = replace(answers, scale=replace(QUALITY, values=(0, 1)))
    effects = (answers.framework, answers.rater, cell, row, answers.item)
    loads = [sum(split(replace(unit, code=(e == level) * 1)) for level in np.unique(e)) for e in effects]
    assert np.array(loads) == pytest.approx(np.eye(5, 4), abs=1e-9)
