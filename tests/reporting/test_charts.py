import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.reporting.charts import (
    Axis,
    Band,
    Mark,
    Patch,
    Row,
    Strip,
    heat_map,
    interval_plot,
    stacked_bars,
)

UNIT = Axis(0, 1, [0, 0.5, 1])


def parsed(markup):
    return BeautifulSoup(markup, "html.parser")


def test_an_interval_is_drawn_to_scale_and_stops_at_the_axis():
    chart = parsed(interval_plot([Row("Empathy", [Mark(0.25, -3, 0.5, outer=(0.1, 0.9))])], UNIT))
    interval, outer = chart.select_one(".chart-interval"), chart.select_one(".chart-outer")
    assert (interval["x1"], interval["x2"]) == ("0.00%", "50.00%")
    assert (outer["x1"], outer["x2"]) == ("10.00%", "90.00%")
    assert chart.select_one(".chart-point").parent["x"] == "25.00%"


def test_bands_fill_the_axis():
    chart = parsed(interval_plot([Row("a", [Mark(0.5)])], UNIT, bands=[Band(-9, "poor"), Band(0.4, "fair")]))
    assert [(rect["x"], rect["width"]) for rect in chart("rect")] == [
        ("0.00%", "40.00%"),
        ("40.00%", "60.00%"),
    ]


def test_a_row_without_a_value_gives_its_reason():
    chart = parsed(interval_plot([Row("Empathy", [Mark(None)], note="Only one rater.")], UNIT))
    assert chart.select_one(".chart-note").text == "Only one rater."
    assert not chart.select(".chart-point")


def test_bars_stack_and_thin_parts_lose_their_text():
    patches = [Patch(-1, "2%", share=0.02), Patch(0, "0%"), Patch(1, "98%", share=0.98)]
    chart = parsed(stacked_bars([Strip("All", patches)]))
    assert [(rect["x"], rect["width"]) for rect in chart("rect")] == [("0.00%", "2.00%"), ("2.00%", "98.00%")]
    assert [text.text for text in chart("text")] == ["98%"]


def test_users_text_stays_text():
    name = '<b title="x">'
    for markup in (
        interval_plot([Row(name, [Mark(0.5, text=name)], url=name)], UNIT, series=[(0, name)]),
        stacked_bars([Strip(name, [Patch(1, name, name, 1)], text=name)], legend=[Patch(1, name)]),
        heat_map([name], [Strip(name, [Patch(None, name, name)])]),
    ):
        assert name in parsed(markup).text
        assert not parsed(markup)("b")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(-1000, 1000), min_size=1, max_size=5))
def test_a_round_axis_holds_its_values(values):
    axis = Axis.around(values)
    assert axis.low - 1e-6 <= min(values) <= max(values) <= axis.high + 1e-6
    assert 2 <= len(axis.ticks) <= 8


def test_a_round_axis_has_round_ticks():
    assert Axis.around([0, 0.598, None]).ticks == pytest.approx([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
