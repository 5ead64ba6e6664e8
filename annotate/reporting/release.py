"""The report that goes into a release bundle."""

from annotate.domain.statistics.analysis import Analysis
from annotate.reporting.files import write_report
from annotate.reporting.subject import Subject


def render_report(analysis: Analysis) -> str:
    return write_report(Subject.of(analysis.study, analysis.report, with_names=False), "html")
