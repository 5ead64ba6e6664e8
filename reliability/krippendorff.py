"""Krippendorff's alpha: one minus the observed disagreement over the disagreement expected by chance."""

import numpy as np

from reliability import distances
from reliability.answers import Answers, Distance
from reliability.arrays import cross_totals, ratio, totals
from reliability.panel import Floats, Ints, Scale
from reliability.resampling import JACKKNIFE, Jackknife, blocks_of, lopsided
from reliability.statistic import Statistic

MAX_LABEL_SETS = 4096
CHUNK = 256


def levels_for(scale: Scale) -> tuple[str, ...]:
    """The levels of measurement that make sense on a scale, its own first."""
    if scale.kind == "multilabel":
        return ("masi", "jaccard", "nominal")
    if scale.kind == "nominal":
        return ("nominal",)
    numbers = all(not isinstance(value, str) and value >= 0 for value in scale.values)
    return ("ordinal", "nominal", "interval", "ratio") if numbers else ("ordinal", "nominal", "interval")


def alpha_of(answers: Answers, level: str | None = None, resample: Jackknife = JACKKNIFE) -> Statistic:
    """Alpha at a level, by default the scale's own. Items with one answer take no part."""
    level = level or levels_for(answers.scale)[0]
    used = answers.pairable
    details = {**answers.counts(used), "level": level}
    if reason := answers.unmeasurable():
        return Statistic.undefined(reason, **details)
    codes, item, place, count = used.tally
    if len(codes) > MAX_LABEL_SETS:
        reason = f"There are more than {MAX_LABEL_SETS:,} different answers. Read the alpha of each label."
        return Statistic.undefined(reason, **details)
    block, blocks = blocks_of(used.prompt)
    margins = resample.replicates(cross_totals(block[item], place, count, (blocks, len(codes))))
    if level == "ordinal":
        observed, expected = _by_rank(used, block, blocks, margins, resample)
    else:
        distance = distances.on_scale(used.scale, level)
        observed = resample.replicates(totals(block, used.mean_distance(distance) * used.size, blocks))
        expected = _expected(codes, margins, distance)
    estimates = 1 - (margins.sum(axis=1) - 1) * ratio(observed, expected)
    interval = lopsided(used) or resample.interval(estimates)
    return interval.around(estimates[0], **details, band=band(estimates[0]))


def band(alpha: float) -> str:
    alpha = round(alpha, 9)
    return "good" if alpha >= 0.8 else "tentative" if alpha >= 0.67 else "unreliable"


def _by_rank(
    used: Answers, block: Ints, blocks: int, margins: Floats, resample: Jackknife
) -> tuple[Floats, Floats]:
    """The ordinal distance is the squared gap between mid-ranks, which every replicate finds anew."""
    width = margins.shape[1]
    coincidences = np.zeros(blocks * width * width)
    for item, first, second, pairs in used.disagreements():
        np.add.at(coincidences, (block[item] * width + first) * width + second, pairs / (used.size[item] - 1))
    table = coincidences.reshape(blocks, width * width)
    seen = np.flatnonzero(table.any(axis=0))
    ranks = margins.cumsum(axis=1) - margins / 2
    gaps = ranks[:, seen // width] - ranks[:, seen % width]
    observed = 2 * np.einsum("ij,ij,ij->i", resample.replicates(table[:, seen]), gaps, gaps)
    n = margins.sum(axis=1)
    ranks -= n[:, None] / 2
    return observed, 2 * n * np.einsum("ij,ij,ij->i", margins, ranks, ranks)


def _expected(codes: Ints, margins: Floats, distance: Distance) -> Floats:
    total = np.zeros(len(margins))
    for start in range(0, len(codes), CHUNK):
        part = slice(start, start + CHUNK)
        total += np.einsum("ij,ij->i", margins @ distance(codes[:, None], codes[part]), margins[:, part])
    return total
