"""The few distribution functions that the engine needs, so that it can do without SciPy."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from reliability.panel import Floats

PRECISION = 1e-14
TINY = 1e-300
MAX_TERMS = 100_000


def t_tail(t: float, df: float) -> float:
    """The two-sided tail of Student's t."""
    return f_tail(t * t, 1, df)


@lru_cache(maxsize=4096)
def t_quantile(p: float, df: float) -> float:
    if p == 0.5:
        return 0.0
    return math.copysign(math.sqrt(f_quantile(abs(2 * p - 1), 1, df)), p - 0.5)


def f_tail(f: float, df1: float, df2: float) -> float:
    """P(F > f)."""
    if f <= 0:
        return 1.0
    return 0.0 if math.isinf(f) else _beta_cdf(df2 / (df1 * f), df2 / 2, df1 / 2)


def f_quantile(p: float, df1: float, df2: float) -> float:
    """The p quantile of F, for p strictly between 0 and 1."""
    a, b = df1 / 2, df2 / 2
    odds = a / b
    # On the log-odds scale the density has one mode, so Newton's method from there never overshoots.
    for _ in range(200):
        step = (p - _beta_cdf(odds, a, b)) / _log_odds_density(odds, a, b)
        odds *= math.exp(step)
        if abs(step) < 1e-10:
            break
    return odds * b / a


def chi_square_tail(x: ArrayLike, df: ArrayLike) -> Floats:
    """P(chi-square > x), element by element. Degrees of freedom need not be whole."""
    z, a = np.broadcast_arrays(np.asarray(x, dtype=float) / 2, np.asarray(df, dtype=float) / 2)
    shapes, which = np.unique(a, return_inverse=True)
    log_gamma = np.array([math.lgamma(shape) for shape in shapes])[which]
    tail = np.where(z > 0, 0.0, 1.0)
    for part, lower in (((z > 0) & (z < a + 4), True), ((z >= a + 4) & np.isfinite(z), False)):
        front = np.exp(a[part] * np.log(z[part]) - z[part] - log_gamma[part])
        if lower:
            tail[part] = 1 - front * _gamma_series(a[part], z[part])
        else:
            tail[part] = front * _gamma_fraction(a[part], z[part])
    return tail


def _gamma_series(a: Floats, z: Floats) -> Floats:
    term = 1 / a
    total = term.copy()
    for n in range(1, MAX_TERMS):
        term *= z / (a + n)
        total += term
        if (term < PRECISION * total).all():
            break
    return total


def _gamma_fraction(a: Floats, z: Floats) -> Floats:
    """The continued fraction of the upper incomplete gamma function, by Lentz's method."""
    b = z + 1 - a
    upper, lower = np.full_like(b, 1 / TINY), 1 / b
    value = lower.copy()
    for n in range(1, MAX_TERMS):
        numerator = n * (a - n)
        b += 2
        lower = 1 / (b + numerator * lower)
        upper = b + numerator / upper
        change = upper * lower
        value *= change
        if (np.abs(change - 1) < PRECISION).all():
            break
    return value


def _log_odds_density(odds: float, a: float, b: float) -> float:
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(-a * math.log1p(1 / odds) - b * math.log1p(odds) - log_beta)


def _beta_cdf(odds: float, a: float, b: float) -> float:
    """The beta distribution function at x, given as x / (1 - x) to keep both tails precise."""
    density = _log_odds_density(odds, a, b)
    if odds < (a + 1) / (b + 1):
        return density * _beta_fraction(odds / (1 + odds), a, b) / a
    return 1 - density * _beta_fraction(1 / (1 + odds), b, a) / b


def _beta_fraction(x: float, a: float, b: float) -> float:
    upper, lower, value = 1 / TINY, 1.0, 1.0
    for n in range(1, MAX_TERMS):
        m = n // 2
        top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        numerator = top * x / ((a + n - 1) * (a + n))
        lower = 1 / (1 + numerator * lower or TINY)
        upper = 1 + numerator / upper or TINY
        value *= upper * lower
        if abs(upper * lower - 1) < PRECISION:
            break
    return value
