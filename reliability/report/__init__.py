"""The reliability report. `shape.py` describes what `analyse` returns."""

from reliability.report.analysis import analyse, mad_crossed
from reliability.report.strata import MAX_CELLS

__all__ = ["MAX_CELLS", "analyse", "mad_crossed"]
