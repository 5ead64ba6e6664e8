"""How far the ratings of each item lie apart."""

import numpy as np

from reliability import distances
from reliability.answers import Answers
from reliability.arrays import row_means
from reliability.panel import Floats, Panel


def item_mads(panel: Panel) -> Floats:
    """Each item's MAD: the mean over the ordinal factors that two raters answered, or else NaN."""
    return row_means(factor_mads(panel))


def factor_mads(panel: Panel) -> Floats:
    """Items by factors: the mean absolute distance of the scores from their mean.

    NaN where fewer than two raters answered, and on factors that are not ordinal.
    """
    return np.where(is_ordinal(panel), factor_spreads(panel), np.nan)


def factor_spreads(panel: Panel) -> Floats:
    """As `factor_mads`, with the mean distance between two raters on the factors that are not ordinal."""
    return spreads(panel, Answers.each(panel))


def is_ordinal(panel: Panel) -> np.ndarray:
    return np.array([scale.kind == "ordinal" for scale in panel.scales], dtype=bool)


def spreads(panel: Panel, factors: list[Answers]) -> Floats:
    """Items by factors: the MAD where ordinal, and elsewhere the mean distance between two raters."""
    table = np.full((len(panel.items), len(factors)), np.nan)
    for column, answers in enumerate(factor.pairable for factor in factors):
        if answers.scale.kind == "ordinal":
            spread = answers.item_means(np.abs(answers.centred(answers.points)))
        else:
            sets = answers.scale.kind == "multilabel"
            spread = answers.mean_distance(distances.jaccard if sets else distances.nominal)
        table[answers.items, column] = spread
    return table
