"""The reliability report. `shape.py` describes what `analyse` returns."""

from reliability.report.analysis import analyse

__all__ = ["analyse"]
