"""The interval for other clinicians: ICC(2,1) if the raters, too, had been drawn anew.

It is a generalised pivot: each mean square times its df over a chi-square draw. That is right for
independent items and unbounded normal scores. Ratings are neither, so three df are cut.
"""

import numpy as np

from reliability.answers import Answers
from reliability.arrays import ratio, totals
from reliability.components import Components
from reliability.panel import Floats
from reliability.resampling import SEED, Interval, percentiles, standard_error

DRAWS = 10_000
# Both were set by simulation on five-point scales, where the plain pivot covered as little as 89%.
RATER_DF_KEPT = 0.6
UNEVEN_SPREAD_WEIGHT = 0.1


def agreement_interval(parts: Components) -> Interval:
    items, k = len(parts.used.items), parts.per_item
    per_rater = parts.residual_df / (parts.raters - 1) + 1
    between, error = k * parts.item + parts.residual, parts.residual
    columns = max(per_rater * parts.rater[0] + error[0], 0)
    generator = np.random.default_rng(SEED)

    def draws(square: float, df: float) -> Floats:
        return square * df / generator.chisquare(df, DRAWS)

    def clustered(squares: Floats, df: int, extra: float = 0) -> Floats:
        """With no more df than the jackknife over prompts finds."""
        relative_variance = np.fmax(ratio(standard_error(squares), squares[0]) ** 2, 2 / df) + extra
        return draws(squares[0], max(float(2 / relative_variance), 1))

    residual = clustered(error, parts.residual_df)
    item = (clustered(between, items - 1, UNEVEN_SPREAD_WEIGHT * _uneven_spread(parts.used)) - residual) / k
    rater = (draws(columns, RATER_DF_KEPT * (parts.raters - 1)) - residual) / per_rater
    return percentiles(np.nan_to_num(ratio(item, item + rater + residual), nan=-1))


def _uneven_spread(answers: Answers) -> float:
    """How much the raters' mean variance would vary with the panel, relative to its square.

    A rater near an end of the scale tells items apart less, so the item variance depends on who rates.
    """
    score, rater = answers.points, answers.rater
    mean = ratio(totals(rater, score, answers.raters), answers.per_rater)
    several = answers.per_rater > 1
    sizes = answers.per_rater[several]
    variances = totals(rater, (score - mean[rater]) ** 2, answers.raters)[several] / (sizes - 1)
    if len(variances) < 2 or not variances.any():
        return 0.0
    return max(float(variances.var(ddof=1) / variances.mean() ** 2 - np.mean(2 / sizes)), 0) / len(variances)
