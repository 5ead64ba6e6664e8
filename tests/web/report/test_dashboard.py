import pytest
from bs4 import BeautifulSoup

from annotate.domain.background import worker_pulse
from annotate.domain.statistics import snapshots
from annotate.models import Snapshot, Unblinding
from tests.support import cast, rated

URL = "/studies/pilot/report/"


def page_of(response):
    assert response.status_code == 200
    return BeautifulSoup(response.content, "html.parser")


def shown(page):
    return {field["name"]: field["value"] for field in page.select("#report-status input")}


def test_polling_sends_only_what_changed(study, client, django_assert_max_num_queries):
    _, items = rated.simulate(study, raters=2, items=4)
    worker_pulse.record()
    state = shown(page_of(client.get(URL)))
    with django_assert_max_num_queries(6):
        assert client.get(f"{URL}updates/", state).status_code == 204
    cast.rate(study, cast.make_annotator(study, "Newcomer"), items[0])
    waiting = page_of(client.get(f"{URL}updates/", state))
    assert "Newer ratings or settings are waiting" in waiting.text
    assert not waiting.select("#report-figures")
    snapshots.recompute(study.pk)
    assert (
        "Newcomer" in page_of(client.get(f"{URL}updates/", shown(waiting))).select_one("#report-figures").text
    )


def test_the_dashboard_says_when_its_figures_are_stale(study, client):
    rated.simulate(study, raters=2, items=4)
    rated.store(study, [])
    assert (
        "stale. Newer ratings or settings are waiting, and the workers are not"
        in page_of(client.get(URL)).text
    )
    assert "were waiting when this file was made" in client.get(f"{URL}download/html/").text
    worker_pulse.record()
    assert "stale" not in page_of(client.get(URL)).select_one("#report-status").text
    Snapshot.objects.update(error="MemoryError")
    assert "The last recompute failed (MemoryError)" in page_of(client.get(URL)).text


def test_before_the_first_recompute(study, client):
    assert "The first figures are on their way" in page_of(client.get(URL)).text
    assert client.get(f"{URL}download/json/").status_code == 409


def test_a_download_holds_no_imported_name(study, client):
    people, _ = rated.simulate(study, raters=2, items=4)
    assert people[0].name in client.get(URL).text
    assert people[0].name not in client.get(f"{URL}download/html/").text
    assert client.get(f"{URL}download/json/").json()["counts"]["scores"] == 16
    assert client.get(f"{URL}download/pdf/").status_code == 404


@pytest.mark.parametrize(("items", "sees_alpha"), [(9, False), (10, True)])
def test_an_admin_with_items_to_rate_sees_no_score_model_or_rater(study, items, sees_alpha):
    people, _ = rated.simulate(study, items=items)
    client = cast.client_of(cast.make_member(study, "both", "admin", "rater"))
    for path in ("", "updates/"):
        text = client.get(URL + path).text
        assert ("Krippendorff" in text) == sees_alpha
        for secret in ("secret-model", "hopelessness", people[0].pseudonym, "Cannot judge", "saw harm"):
            assert secret not in text
    assert {client.get(URL + path).status_code for path in ("items/", "crossed/", "download/json/")} == {403}
    assert not Unblinding.objects.exists()


def test_seeing_the_whole_report_makes_ones_own_ratings_final(study):
    _, items = rated.simulate(study, raters=2, items=2)
    user = cast.make_member(study, "both", "admin", "rater")
    for item in items:
        cast.rate(study, user, item)
    assert "secret-model" in cast.client_of(user).get(URL).text
    assert Unblinding.objects.filter(user=user).count() == 2


def test_a_figure_leads_to_items_whose_mean_it_is(study, client):
    rated.simulate(study, raters=3, items=24)
    page = page_of(client.get(URL))
    links = [a for a in page.select("#disagreement td a") if "attribute=" in a["href"]]
    assert len(links) == 12  # two factors in each of four levels, and four crossed cells
    for link in links:
        listing = page_of(client.get(link["href"]))
        assert f"mean MAD of {link.text}." in listing.text
        spreads = [float(each.text) for each in listing.select(".spread-figure strong")]
        assert spreads == sorted(spreads, reverse=True)


def test_the_list_shows_every_view_and_leads_to_the_item(study, client):
    one, other = cast.make_annotator(study, "A"), cast.make_annotator(study, "B", "culturally-informed")
    agreed, split, single = cast.make_items(study, 3)
    for who, item, warmth in [
        (one, agreed, 4),
        (other, agreed, 4),
        (one, split, 5),
        (other, split, 1),
        (one, single, 2),
    ]:
        cast.rate(study, who, item, warmth=warmth)
    rows = page_of(client.get(f"{URL}items/")).select(".spread-list > li")
    assert [(row.strong.text, row.a.text) for row in rows] == [
        ("1.00", "Item 2"),
        ("0.00", "Item 1"),
        ("–", "Item 3"),
    ]
    assert rows[0].dl.text.split() == ["Safety-first", "5", "Culturally", "informed", "1"]
    assert "Response 2" in client.get(rows[0].a["href"]).text
    for narrower in ({"rater": other.pseudonym}, {"framework": "culturally-informed"}):
        assert "2 items" in client.get(f"{URL}items/", narrower).text
    assert "1 item," in client.get(f"{URL}items/", {"factor": "warmth", "answer": 1}).text
    assert "No rated item matches" in client.get(f"{URL}items/", {"attribute": "Risk", "level": "other"}).text
    assert "no factor called “x”" in client.get(f"{URL}items/", {"factor": "x"}).text


def test_a_label_leads_to_the_items_that_were_given_it(db):
    study = cast.make_study("labels", "relational-stress")
    rater, given = (
        cast.make_annotator(study, "A"),
        [["insomnia", "depression"], ["depression"], [], "cannot judge"],
    )
    rated.store(
        study,
        [(rater, item, {"symptoms": x}) for item, x in zip(cast.make_items(study, 4), given, strict=True)],
    )
    client = cast.client_of(cast.make_user("operator", is_operator=True))
    page = page_of(client.get("/studies/labels/report/items/", {"factor": "symptoms", "answer": "insomnia"}))
    assert [link.text for link in page.select(".spread-list a")] == ["Item 1"]


def test_any_two_attributes_can_be_crossed(study, client):
    rated.simulate(study, raters=2, items=8)
    assert (
        "Risk crossed with Model" in client.get(f"{URL}crossed/", {"rows": "Risk", "columns": "Model"}).text
    )
    assert "two different" in client.get(f"{URL}crossed/", {"rows": "Risk", "columns": "Risk"}).text


@pytest.mark.parametrize(("raters", "is_on_the_dashboard"), [(16, True), (17, False)])
def test_a_crowd_has_its_tables_on_their_own_page_and_in_the_file(study, client, raters, is_on_the_dashboard):
    people, _ = rated.simulate(study, raters=raters, items=4)
    dashboard = page_of(client.get(URL))
    assert ("Use of the scale" in dashboard.text) == is_on_the_dashboard
    assert bool(dashboard.select(f'a[href="{URL}raters/"]')) != is_on_the_dashboard
    for path in ("raters/", "download/html/"):
        table = page_of(client.get(URL + path)).select_one('[aria-label^="Use of the scale"]')
        assert all(person.pseudonym in table.text for person in people)


def test_the_page_of_every_rater_before_any_rating(study, client):
    assert "No figures yet" in page_of(client.get(f"{URL}raters/")).text
    snapshots.recompute(study.pk)
    assert "No figures yet" in page_of(client.get(f"{URL}raters/")).text
