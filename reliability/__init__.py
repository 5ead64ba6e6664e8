"""Statistics of rater disagreement on NumPy arrays. No Django, no I/O."""

from reliability.panel import CANNOT_JUDGE, MISSING, Panel, Scale
from reliability.statistic import Statistic

__all__ = ["CANNOT_JUDGE", "MISSING", "Panel", "Scale", "Statistic"]
