"""The simulations behind the manual's figures must keep up with the engine."""

import numpy as np
import pytest

from benchmarks import coverage
from reliability.answers import Answers
from reliability.surprise import surprise


@pytest.mark.parametrize("figures", [coverage.this_panel, coverage.other_clinicians, coverage.other_figures])
def test_every_simulated_figure_lies_inside_its_interval(figures):
    found = figures(coverage.OTHER_DESIGNS["90 prompts x 4, 3 raters"].draw(1))
    assert found
    assert all(figure.low < figure.value < figure.high for figure in found.values())


@pytest.mark.parametrize("design", ["90 prompts x 4, 3 raters", "Sparse: 90 prompts x 4, 3 of 9 raters"])
def test_few_items_are_a_surprise_when_nothing_is_amiss(design):
    panels = map(coverage.OTHER_DESIGNS[design].draw, range(50))
    p_values = np.concatenate([surprise(Answers.each(panel), 360)[0] for panel in panels])
    assert 0.02 < np.mean(p_values < 0.05) < 0.04
