"""The review queue: which items are flagged, and in what order."""

from reliability.escalation import Flag

from annotate.models import Escalation, Study


def sync(study: Study, flagged: dict[int, Flag]) -> None:
    """Make the stored queue match a recompute's flags. Call inside `writing`."""
    study.escalations.exclude(item_id__in=flagged).update(is_flagged=False)
    rows = [
        Escalation(
            study=study,
            item_id=item_id,
            rank=rank,
            tier=flag.tier,
            factor=flag.factor or "",
            mad=flag.mad,
            explanation=flag.explanation,
        )
        for rank, (item_id, flag) in enumerate(flagged.items())
    ]
    changing = ["rank", "tier", "factor", "mad", "explanation", "is_flagged"]
    Escalation.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["item"], update_fields=changing
    )
