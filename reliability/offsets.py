"""Raters' standing offsets: score = item + rater + residual, by least squares.

A raw mean would call a rater strict for having drawn worse items. This fit compares raters only
on the items that they share.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reliability.answers import Answers
from reliability.arrays import linked_groups, ratio, totals
from reliability.panel import Floats, Ints

SHARED_ITEMS_NEEDED = 30  # before a rater's offset is taken as settled


@dataclass(frozen=True, eq=False)
class Fit:
    offset: Floats  # for each rater; 0 for one who shares no item
    residual: Floats  # for each row
    within_squares: float  # around the items' means, before offsets are taken out

    @property
    def residual_squares(self) -> float:
        return float(np.square(self.residual).sum())


@dataclass(frozen=True, eq=False)
class Design:
    """Who answered which item. It fits any column of values over those rows."""

    answers: Answers

    @cached_property
    def group(self) -> Ints:
        return linked_groups(self.answers.item, self.answers.rater, self.answers.raters)

    @cached_property
    def rater_df(self) -> int:
        return self.answers.raters - len(np.unique(self.group))

    @property
    def residual_df(self) -> int:
        return len(self.answers.code) - len(self.answers.items) - self.rater_df

    def fit(self, values: Floats) -> Fit:
        """Offsets average zero over the rows of each linked group of raters."""
        answers = self.answers
        centred = answers.centred(values)
        within = float(np.square(centred).sum())
        weight = np.maximum(answers.per_rater, 1)
        offset = np.zeros(answers.raters)
        # Conjugate gradients cost one pass over the rows a step, however many raters there are.
        gap = totals(answers.rater, centred, answers.raters)
        direction = gap / weight
        size = gap @ direction
        for _ in range(4 * answers.raters):
            if size <= 1e-22 * within:
                break
            pull = totals(answers.rater, answers.centred(direction[answers.rater]), answers.raters)
            curvature = direction @ pull
            if curvature <= 1e-12 * size:  # only rounding error is left
                break
            offset += size / curvature * direction
            gap -= size / curvature * pull
            previous, size = size, gap @ (gap / weight)
            direction = gap / weight + size / previous * direction
        level = ratio(*(totals(self.group, part, answers.raters) for part in (offset * weight, weight)))
        offset -= level[self.group]
        return Fit(offset, centred - answers.centred(offset[answers.rater]), within)
