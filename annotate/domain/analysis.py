"""Running the statistics on a study as it stands at one moment."""

from dataclasses import dataclass, replace
from typing import Any

from reliability.escalation import Flag, Thresholds, escalate
from reliability.report import analyse

from annotate.domain.database import consistent_read
from annotate.domain.panels import StudyPanel, human_ratings, load_panel
from annotate.models import Study
from reliability import Panel


@dataclass(frozen=True)
class Analysis:
    study: Study  # as it was read, with the data version that the rest belongs to
    report: dict[str, Any]
    flagged: dict[int, Flag]  # by item id, most urgent first


def analyse_study(study_id: int) -> Analysis:
    with consistent_read():
        study = Study.objects.get(pk=study_id)
        loaded = load_panel(study, human_ratings(study))
        contexts = {context.name: context.weights for context in study.contexts.all()}
    report = analyse(_main_ratings(loaded), contexts=contexts, model_attribute=study.model_attribute or None)
    return Analysis(study, dict(report), flag_items(loaded, Thresholds(**study.thresholds)))


def flag_items(loaded: StudyPanel, thresholds: Thresholds) -> dict[int, Flag]:
    """Follow-up and late ratings count here: a harmful score matters whoever asked for it."""
    return {int(loaded.item_ids[flag.item]): flag for flag in escalate(loaded.panel, thresholds)}


def _main_ratings(loaded: StudyPanel) -> Panel:
    panel, keep = loaded.panel, loaded.is_main.astype(bool)
    return replace(
        panel,
        item=panel.item[keep],
        rater=panel.rater[keep],
        framework=panel.framework[keep],
        codes=panel.codes[keep],
    )
