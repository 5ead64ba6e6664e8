"""Which framework each rater stands for when frameworks are compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reliability.answers import Answers
from reliability.arrays import cross_totals, linked_groups
from reliability.panel import UNDECLARED, Ints, Panel


@dataclass(frozen=True, eq=False)
class Membership:
    """A rater who changed framework counts under the one they used most, with those ratings only.

    Undeclared raters take no part, and neither do those who share no item with another.
    """

    framework: Ints  # for each rater; -1 where they take no part
    factors: list[Answers]

    @classmethod
    def of(cls, panel: Panel, factors: list[Answers]) -> Self:
        shape = len(panel.raters), max(len(panel.frameworks), 1)
        ratings = cross_totals(panel.rater, panel.framework, None, shape)
        ratings[
            :, [index for index, name in enumerate(panel.frameworks) if name.casefold() == UNDECLARED]
        ] = 0
        main = np.where(ratings.any(axis=1), ratings.argmax(axis=1), -1)
        kept = [answers.where(answers.framework == main[answers.rater]).pairable for answers in factors]
        return cls(np.where(np.any([answers.per_rater for answers in kept], axis=0), main, -1), kept)

    @property
    def sizes(self) -> dict[int, int]:
        frameworks, raters = np.unique(self.framework[self.framework >= 0], return_counts=True)
        return dict(zip(frameworks.tolist(), raters.tolist(), strict=True))

    def obstacle(self) -> str | None:
        """Why frameworks cannot be compared, if so."""
        if len(self.sizes) < 2:
            return "Comparing frameworks needs raters of two declared frameworks who share items."
        if max(self.sizes.values()) == 1:
            return "With one rater per framework, framework cannot be told from person."
        if not any(map(_links_frameworks, self.factors)):
            return "No item has scores from two frameworks, so framework cannot be told from item."
        if not any(answers.unmeasurable() is None for answers in self.factors):
            return "There are too few shared items, or too little variation, to compare frameworks."
        return None


def _links_frameworks(answers: Answers) -> bool:
    group = linked_groups(answers.item, answers.framework, int(answers.framework.max(initial=0)) + 1)
    return len(np.unique(group)) < len(group)
