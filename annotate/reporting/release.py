"""The report that goes into a release bundle."""

from annotate.domain.analysis import Analysis
from annotate.domain.errors import Conflict


def render_report(analysis: Analysis) -> str:
    raise Conflict("This version cannot write the HTML report that a bundle needs.")
