"""Statistics of rater disagreement on NumPy arrays. No Django, no I/O.

The whole report is `reliability.report.analyse`, and the review queue `reliability.escalation.escalate`.
"""

from reliability.kappa import cohen_kappa
from reliability.library import alpha, bootstrap, icc, self_agreement
from reliability.panel import CANNOT_JUDGE, MISSING, Panel, Scale
from reliability.spread import factor_mads, item_mads
from reliability.statistic import Statistic

__all__ = [
    "CANNOT_JUDGE",
    "MISSING",
    "Panel",
    "Scale",
    "Statistic",
    "alpha",
    "bootstrap",
    "cohen_kappa",
    "factor_mads",
    "icc",
    "item_mads",
    "self_agreement",
]
