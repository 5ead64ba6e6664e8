from datetime import timedelta

import pytest
from django.utils import timezone

from annotate.domain.statistics import snapshots
from annotate.domain.statistics.analysis import analyse_study
from annotate.models import Snapshot
from tests.support import cast, rated


@pytest.fixture
def study(db):
    return cast.make_study(rubric=rated.TWO_FACTORS)


@pytest.fixture
def rate_next(study):
    annotator, items = cast.make_annotator(study, "A"), iter(cast.make_items(study, 30))
    return lambda **answers: cast.rate(study, annotator, next(items), **answers)


@pytest.fixture
def clock(monkeypatch):
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])

    def advance(seconds):
        now[0] += timedelta(seconds=seconds)

    return advance


def sweep():
    due = snapshots.take_due()
    for study_id in due:
        snapshots.recompute_if_unclaimed(study_id)
    return len(due)


def test_a_rating_makes_the_figures_stale_until_a_recompute(study, rate_next):
    snapshots.bring_up_to_date(study)
    rate_next()
    assert not snapshots.freshness(study).is_current
    assert snapshots.stored_report(study)["counts"]["ratings"] == 0
    assert rated.report_of(study)["counts"]["ratings"] == 1
    assert snapshots.freshness(study).is_current


def test_a_stream_of_ratings_shares_recomputes_and_the_last_is_not_left_out(study, rate_next, clock):
    sweep()
    recomputes = 0
    for _ in range(8):
        rate_next(), rate_next(), rate_next()
        clock(1)
        recomputes += sweep()
    assert recomputes == 2
    rate_next()
    assert [sweep(), sweep(), sweep()] == [0, 1, 0]
    assert snapshots.stored_report(study)["counts"]["ratings"] == 25


def test_a_lost_message_is_sent_again_but_not_at_every_sweep(study, clock):
    assert [snapshots.take_due(), snapshots.take_due()] == [[study.pk], []]
    clock(6)
    assert snapshots.take_due() == [study.pk]


def test_a_stale_result_never_replaces_a_newer_one(study, rate_next, monkeypatch):
    rate_next()
    slow = analyse_study(study.pk)
    harmful = rate_next(harm=1)
    snapshots.recompute(study.pk)
    monkeypatch.setattr(snapshots, "analyse_study", lambda _: slow)
    snapshots.recompute(study.pk)
    assert snapshots.stored_report(study)["counts"]["ratings"] == 2
    assert study.escalations.get(is_flagged=True).item_id == harmful.item_id


def test_a_dead_workers_claim_lapses(study, clock):
    Snapshot.objects.update(claimed_until=timezone.now() + timedelta(seconds=15))
    snapshots.recompute_if_unclaimed(study.pk)
    assert (sweep(), snapshots.freshness(study).computed_at) == (0, None)
    clock(16)
    assert sweep() == 1
    assert snapshots.freshness(study).is_current


def test_a_failure_is_shown_and_tried_again_later(study, clock, monkeypatch):
    def fail(_):
        raise MemoryError

    with monkeypatch.context() as patched:
        patched.setattr(snapshots, "analyse_study", fail)
        with pytest.raises(MemoryError):
            sweep()
    assert (snapshots.freshness(study).error, sweep()) == ("MemoryError", 0)
    clock(31)
    assert (sweep(), snapshots.freshness(study).error) == (1, "")
