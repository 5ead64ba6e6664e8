"""One answer per item: a single annotator's, or the one that stands for several raters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from reliability.arrays import Bools
from reliability.panel import CANNOT_JUDGE, MISSING, Ints, Panel, Scale

TIED = -3


@dataclass(frozen=True, eq=False)
class Labels:
    """A code for each of a panel's items on one factor, or `TIED` where no value had a majority.

    On a multi-label scale labels tie one by one, and `tied` holds each item's mask of those.
    """

    scale: Scale
    codes: Ints
    tied: Ints | None = None

    @cached_property
    def answered(self) -> Bools:
        return self.codes >= 0

    @cached_property
    def classes(self) -> Bools:
        """`[value, item]`: whether the item was given that value."""
        if self.scale.kind == "multilabel":
            return _bits(self.codes, self.scale) & self.answered
        return np.arange(len(self.scale.values))[:, None] == self.codes

    @cached_property
    def known(self) -> Bools:
        """`[value, item]`: whether `classes` is settled, one way or the other."""
        if self.tied is None:
            return np.broadcast_to(self.answered, self.classes.shape)
        return self.answered & ~_bits(self.tied, self.scale)

    @cached_property
    def harmful(self) -> Bools:
        return np.asarray(self.classes[_harmful_rows(self.scale)].any(axis=0))

    @cached_property
    def harm_known(self) -> Bools:
        return self.harmful | self.known[_harmful_rows(self.scale)].all(axis=0)

    @property
    def ties(self) -> int:
        """Tied items, or tied labels on a multi-label scale."""
        if self.tied is None:
            return int(np.count_nonzero(self.codes == TIED))
        return int(np.bitwise_count(self.tied[self.answered]).sum())

    def within(self, items: Bools) -> Self:
        return replace(self, codes=np.where(items, self.codes, MISSING))

    def take(self, index: Ints) -> Self:
        return replace(self, codes=self.codes[index], tied=None if self.tied is None else self.tied[index])


def consensus(panel: Panel, rows: Bools | None = None) -> dict[str, Labels]:
    """The median of ordinal ratings and the majority of labels, among the chosen rows.

    Of two middle ratings it takes the one nearer the harmful end on a safety factor, and the lower
    one elsewhere. With one rater's rows it is simply that rater's answers.
    """
    item, codes = (panel.item, panel.codes) if rows is None else (panel.item[rows], panel.codes[rows])
    size = len(panel.items)
    alone = np.bincount(item).max(initial=0) <= 1
    result = {}
    for scale, column in zip(panel.scales, codes.T, strict=True):
        merged, tied = np.full(size, MISSING), None
        if alone:
            merged[item] = column
        else:
            merged[item[column == CANNOT_JUDGE]] = CANNOT_JUDGE
            given = column >= 0
            raters = np.bincount(item[given], minlength=size)
            chosen, tied = _combine(scale, item[given], column[given], raters)
            merged = np.where(raters > 0, chosen, merged)
        result[scale.key] = Labels(scale, merged, tied)
    return result


def _combine(scale: Scale, item: Ints, codes: Ints, raters: Ints) -> tuple[Ints, Ints | None]:
    size, width = len(raters), len(scale.values)
    if scale.kind == "multilabel":
        votes = np.stack([np.bincount(item[chose], minlength=size) for chose in _bits(codes, scale)])
        bit = 1 << np.arange(width)
        return bit @ (2 * votes > raters), bit @ (2 * votes == raters)
    votes = np.bincount(codes * size + item, minlength=width * size).reshape(width, size)
    if scale.kind == "nominal":
        leaders = (votes == votes.max(axis=0)).sum(axis=0)
        return np.where(leaders == 1, votes.argmax(axis=0), TIED), None
    order = np.argsort(scale.points)
    if scale.harmful and scale.points[_harmful_rows(scale)].mean() > scale.points.mean():
        order = order[::-1]
    return order[(2 * votes[order].cumsum(axis=0) >= raters).argmax(axis=0)], None


def _bits(codes: Ints, scale: Scale) -> Bools:
    return np.stack([(codes & (1 << bit)) != 0 for bit in range(len(scale.values))])


def _harmful_rows(scale: Scale) -> list[int]:
    return [scale.values.index(value) for value in scale.harmful]
