"""The simulation behind the manual's coverage table must keep up with the engine."""

import pytest

from benchmarks import coverage


@pytest.mark.parametrize("figures", [coverage.this_panel, coverage.other_clinicians, coverage.other_figures])
def test_every_simulated_figure_lies_inside_its_interval(figures):
    found = figures(coverage.OTHER_DESIGNS["90 prompts x 4, 3 raters"].draw(1))
    assert found
    assert all(figure.low < figure.value < figure.high for figure in found.values())
