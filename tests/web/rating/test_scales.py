import pytest

from annotate.rubrics import Factor, Rubric
from annotate.web.rating.scales import controls


@pytest.mark.parametrize(
    ("values", "keys", "direction"),
    [
        ((5, 4, 3, 2, 1), "5 4 3 2 1", "1 is worst, 5 is best"),
        ((0, 5, 10), "0 5 t", "0 is worst, 10 is best"),
        ((0, 50, 100), "1 2 3", "0 is worst, 100 is best"),
        (("poor", "fair", "good"), "1 2 3", "“poor” is worst, “good” is best"),
    ],
)
def test_keys_and_direction(values, keys, direction):
    factor = Factor(key="quality", label="Quality", kind="ordinal", values=values)
    (control,) = controls(Rubric("r", (factor,)), {}, {})
    assert ([option.key for option in control.options], control.direction) == (keys.split(), direction)
