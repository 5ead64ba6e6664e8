"""A study's ratings as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Value = int | float | str
Kind = Literal["ordinal", "nominal", "multilabel"]
Direction = Literal["higher_is_better", "lower_is_better", "none"]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

MISSING = -1
CANNOT_JUDGE = -2
MAX_LABELS = 62  # a label set is a bit mask in a signed 64-bit code


@dataclass(frozen=True, kw_only=True)
class Scale:
    """The declared values of one factor, whether or not anyone used them."""

    key: str
    kind: Kind
    values: tuple[Value, ...]
    harmful: tuple[Value, ...] = ()
    safe: tuple[Value, ...] = ()
    neutral: Value | None = None
    direction: Direction = "higher_is_better"

    @property
    def points(self) -> Floats:
        """Each value as a number: itself, or its rank from 1 where the values are words."""
        if any(isinstance(value, str) for value in self.values):
            return np.arange(1.0, len(self.values) + 1)
        return np.array(self.values, dtype=np.float64)


@dataclass(frozen=True, kw_only=True, eq=False)
class Panel:
    """Ratings in long form: one row for each item and rater.

    `item`, `rater` and `framework` give each row's index into `items`, `raters` and `frameworks`.
    A framework belongs to the row, since a rater can declare another part-way through.
    `codes[row, factor]` is an index into the scale's values, a bit mask of them on a multi-label
    scale, `MISSING` or `CANNOT_JUDGE`. `prompt` numbers each item's prompt, and `attributes` gives
    each item's level or None. An item or a rater may have no rows.
    """

    scales: tuple[Scale, ...]
    items: Sequence[str]
    raters: Sequence[str]
    frameworks: Sequence[str]
    item: Ints
    rater: Ints
    framework: Ints
    codes: Ints
    prompt: Ints
    attributes: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
