"""Figures for a deployment context, in which each framework counts by a weight and not by its raters."""

import math
from collections.abc import Mapping

import numpy as np

from reliability.report.rankings import Rankings
from reliability.report.shape import Json


def context(weights: Mapping[str, float], rated: list[str], factors: Json, rankings: Rankings) -> Json:
    """`factors` is the report's part of that name, and `rated` the frameworks that have ratings."""
    if not all(math.isfinite(weight) and weight >= 0 for weight in weights.values()):
        raise ValueError("A context's weights must be numbers, 0 or more.")
    counted = {name: weights[name] for name in sorted(weights) if weights[name] and name in rated}
    shares = {name: weight / math.fsum(counted.values()) for name, weight in counted.items()}
    return {
        "reason": None if shares else "No framework with weight in this context has ratings yet.",
        "weights": shares,
        "unrated": sorted(name for name in weights if weights[name] and name not in rated),
        "factors": {
            key: _weighted(factor["by_framework"], shares) for key, factor in factors.items() if shares
        },
        "ranking": rankings.weighted(shares) if shares else [],
    }


def _weighted(by_framework: Json, shares: dict[str, float]) -> Json:
    """None where a framework has no scores on the factor: the rest would pass for the whole context."""
    result = {}
    for figure in ("shares", "mean", "harmful_share"):
        parts = [by_framework[name]["distribution"][figure] for name in shares]
        result[figure] = None if None in parts else np.dot(list(shares.values()), parts).tolist()
    return result
