"""The variance of items, raters and the residual, from a complete table."""

from dataclasses import dataclass

import numpy as np

from reliability.answers import Answers
from reliability.arrays import cross_totals, ratio, totals
from reliability.panel import Floats
from reliability.resampling import Jackknife, blocks_of


@dataclass(frozen=True, eq=False)
class Components:
    """Three variances. Each array holds the estimate and then its replicates."""

    item: Floats
    rater: Floats
    residual: Floats
    estimator: str
    used: Answers
    residual_df: int

    @property
    def raters(self) -> int:
        return int(np.count_nonzero(self.used.per_rater))

    @property
    def per_item(self) -> float:
        """The k of an average-rater form: the harmonic mean of the number of scores on an item."""
        return round(1 / float(np.mean(1 / self.used.size)), 10)


def anova(complete: Answers, resample: Jackknife) -> Components:
    """By two-way ANOVA. A variance can come out negative, and stays so."""
    k = int(complete.size[0])
    score = complete.points
    score = score - score.mean()
    block, blocks = blocks_of(complete.prompt)
    row_block = block[complete.item]
    per_item = [None, complete.item_means(score) ** 2 * k, complete.item_means(score**2) * k]
    n, between, squares = resample.replicates(np.stack([totals(block, v, blocks) for v in per_item], 1)).T
    columns = resample.replicates(cross_totals(row_block, complete.rater, score, (blocks, complete.raters)))
    mean = ratio(columns.sum(axis=1) ** 2, n * k)
    raters = ratio(np.einsum("ij,ij->i", columns, columns), n) - mean
    residual = ratio(np.maximum(squares - between - raters, 0), (n - 1) * (k - 1))
    item = (ratio(between - mean, n - 1) - residual) / k
    rater = ratio(raters / (k - 1) - residual, n)
    return Components(item, rater, residual, "anova", complete, (len(complete.items) - 1) * (k - 1))
