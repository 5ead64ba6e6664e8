import pytest
from bs4 import BeautifulSoup

from annotate.domain.statistics import contexts
from annotate.models import Study
from reliability.audit import Cutoffs
from tests.support import cast, rated

THRESHOLDS = "/studies/pilot/settings/escalation/"
CONTEXTS = "/studies/pilot/settings/contexts/"
USUAL = {"wide_spread_share": 20, "surprise_p": 0.05}


@pytest.fixture
def scored(study):
    """A safety split, then MADs of 1, 0.5 and 0."""
    one, other = cast.make_annotator(study, "A"), cast.make_annotator(study, "B", "engagement-centered")
    for item, (harm, warmth) in zip(cast.make_items(study, 4), [(1, 5), (5, 1), (5, 3), (5, 5)], strict=True):
        cast.rate(study, one, item, 5)
        cast.rate(study, other, item, harm=harm, warmth=warmth)


def preview(client, **settings):
    rows = BeautifulSoup(client.get(f"{THRESHOLDS}preview/", USUAL | settings).content, "html.parser").select(
        "tbody tr"
    )
    return {row.th.text: [int(cell.text) for cell in row("td")] for row in rows}


def weights(study, **given):
    return {f"weight_{study.frameworks.get(name__startswith=name).pk}": x for name, x in given.items()}


def test_the_preview_is_the_queue_that_saving_gives(study, client, scored):
    assert preview(client, wide_spread_share=10)["Wide spread"] == [1, 2]
    assert rated.report_of(study)["escalations"]["wide_spread"] == 1
    assert client.post(THRESHOLDS, USUAL | {"wide_spread_share": 10}).status_code == 302
    assert rated.report_of(study)["escalations"]["wide_spread"] == 2
    assert study.escalations.filter(is_flagged=True).count() == 3


def test_caps_never_touch_the_safety_tiers(client, scored):
    tiers = preview(client, wide_spread_cap=0, surprise_cap=0)
    assert (tiers["Safety split"], tiers["Whole queue"]) == ([1, 1], [2, 1])


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        ({"wide_spread_share": "nan"}, 422),
        ({"surprise_p": 2}, 422),
        ({"surprise_cap": -1}, 422),
        ({"surprise_cap": 3, "preview": 1}, 200),
    ],
)
def test_bad_settings_and_previews_store_nothing(study, client, sent, status):
    assert client.post(THRESHOLDS, USUAL | sent).status_code == status
    study.refresh_from_db()
    assert study.thresholds == {}


def test_a_count_over_few_items_is_kept_from_an_admin_who_may_rate_them(study, scored):
    assert preview(cast.client_of(cast.make_member(study, "both", "admin", "rater"))) == {}


def test_a_context_stands_beside_the_unweighted_figures_until_it_is_removed(study, client, scored):
    unweighted = rated.report_of(study)["factors"]
    client.post(CONTEXTS, {"name": "Crisis line", **weights(study, safety=3, engagement=1)})
    report = rated.report_of(study)
    assert report["contexts"]["Crisis line"]["factors"]["warmth"]["mean"] == pytest.approx(
        0.75 * 5 + 0.25 * 3.5
    )
    assert report["factors"] == unweighted
    page = BeautifulSoup(client.get("/studies/pilot/report/").content, "html.parser")
    assert all("Crisis line (weighted)" in page.select_one(part).text for part in ("#scores", "#models"))
    address = f"{CONTEXTS}{study.contexts.get().pk}/"
    client.post(address, {"name": "Crisis line", **weights(study, engagement=1)})
    assert rated.report_of(study)["contexts"]["Crisis line"]["factors"]["warmth"]["mean"] == 3.5
    client.post(f"{address}remove/")
    assert rated.report_of(study)["contexts"] == {}


@pytest.mark.parametrize(
    ("name", "weight", "message"),
    [
        ("crisis  LINE", 1, "already a context"),
        ("Other", 0, "at least one framework"),
        ("Other", -1, "greater than or equal"),
    ],
)
def test_a_bad_context_is_refused(study, client, name, weight, message):
    client.post(CONTEXTS, {"name": "Crisis line", **weights(study, safety=1)})
    assert message in client.post(CONTEXTS, {"name": name, **weights(study, safety=weight)}).text
    assert study.contexts.count() == 1


def test_another_studys_context_is_out_of_reach(study, client):
    theirs = cast.make_study("other").contexts.create(name="Theirs", weights={})
    assert client.post(f"{CONTEXTS}{theirs.pk}/remove/").status_code == 404


def test_an_archived_study_keeps_its_settings(study, client):
    context = contexts.save_context(study=study, name="Line", weights={"safety-first": 1}, actor=None)
    cast.make_items(study, 2)
    Study.objects.update(status=Study.Status.ARCHIVED)
    cutoffs = vars(Cutoffs(rate_gap=0.3))
    for address, sent in {
        THRESHOLDS: USUAL | {"wide_spread_share": 10},
        CONTEXTS: {"name": "Other", **weights(study, safety=1)},
        f"{CONTEXTS}{context.pk}/remove/": {},
        "/studies/pilot/audit/cut-offs/": cutoffs,
        "/studies/pilot/gold-sample/": {"size": 1},
    }.items():
        assert "This study is archived" in client.post(address, sent, follow=True).text, address
    study.refresh_from_db()
    assert (study.thresholds, study.audit_cutoffs, study.gold_samples.count()) == ({}, {}, 0)
    assert list(study.contexts.all()) == [context]
