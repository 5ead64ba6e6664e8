import json
import random

import pytest
from bs4 import BeautifulSoup

from annotate.domain.setup.rubric_versions import rubric_of
from annotate.domain.statistics import contexts
from annotate.models import Item
from annotate.reporting.files import current_report
from tests.support import cast, rated

WORDS = 'name = "W"\n[[factors]]\nkey = "tone"\nkind = "ordinal"\nvalues = ["cold", "mild", "warm"]\n'
STUDIES = {
    "no ratings": (rated.TWO_FACTORS, {"raters": 0}, "No ratings yet"),
    "one rater": (rated.TWO_FACTORS, {"raters": 1}, "Only one person has rated"),
    "one item": (rated.TWO_FACTORS, {"items": 1}, "cannot be measured"),
    "no overlap": (rated.TWO_FACTORS, {"per_item": 1}, "cannot be measured"),
    "one in each framework": (rated.TWO_FACTORS, {"raters": 3}, "cannot be told from person"),
    "few in each framework": (rated.TWO_FACTORS, {"raters": 6}, "p cannot fall below 0.133"),
    "frameworks differ": (rated.TWO_FACTORS, {"raters": 12}, "in how lenient they are"),
    "agreement": (rated.TWO_FACTORS, {"raters": 2, "noise": 0}, "agree well on Harm and Warmth (alpha 1.00)"),
    "noise": (rated.TWO_FACTORS, {"raters": 2, "noise": 9}, "Agreement is low on Harm and Warmth"),
    "many sparse raters": (rated.TWO_FACTORS, {"raters": 24, "items": 120, "per_item": 3}, "crossed REML"),
    "labels": ("relational-stress", {"raters": 4}, "Alpha of each label: Triggers"),
    "labels from one rater": ("relational-stress", {"raters": 1}, "Only one person has rated"),
    "words with no better end": (WORDS + 'direction = "none"', {"raters": 3}, "+ means higher"),
}


@pytest.mark.parametrize(("rubric", "design", "expected"), STUDIES.values(), ids=STUDIES)
def test_every_kind_of_study_gets_a_report_that_fits_it(db, rubric, design, expected):
    study = cast.make_study(rubric=rubric)
    contexts.save_context(
        study=study, name="Crisis line", weights={"safety-first": 3, "culturally-informed": 1}, actor=None
    )
    rated.simulate(study, **design)
    page = BeautifulSoup(current_report(study, "html"), "html.parser").main
    assert expected in page.text
    assert not {"None", "nan", "inf"} & {*page.text.split(), *current_report(study, "text").split()}
    assert all(chart.find_parent("figure").table for chart in page.select(".chart"))
    ids = [each["id"] for each in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert all(link["href"].removeprefix("#") in ids for link in page("a"))


def test_the_formats_carry_the_same_figures_and_say_that_raters_are_simulated(study):
    rated.simulate(study, raters=3)
    figures = json.loads(current_report(study, "json"))
    text, html = current_report(study, "text"), current_report(study, "html")
    for factor in figures["factors"].values():
        for name in (
            "alpha",
            "icc_2_1",
            "icc_2_k",
            "icc_3_1",
            "icc_1_k",
            "fleiss_kappa",
            "ac2_linear",
            "mad",
        ):
            written = f"{factor[name]['value']:.3f}"
            assert written in text
            assert written in html
    assert len(figures["simulated_raters"]) == 3
    assert all("Every rater is simulated" in each for each in (text, html))


@pytest.mark.parametrize("format", ["text", "json", "html"])
def test_imported_names_appear_only_when_asked_for(db, format):
    study = cast.make_study(rubric=rated.TWO_FACTORS)
    people, _ = rated.simulate(study, raters=2, items=4)
    shared = current_report(study, format)
    assert people[0].pseudonym in shared
    assert people[0].name not in shared
    assert people[0].name in current_report(study, format, with_names=True)


def test_the_file_loads_nothing_and_users_text_stays_text(db):
    name = "<img src=x>\x1b[2J"
    study = cast.make_study(rubric=rated.TWO_FACTORS.replace("Warmth", "<img src=x>"))
    _, items = rated.simulate(study, raters=2, items=4)
    Item.objects.filter(pk=items[0].pk).update(attributes={"Model": name, "Risk": name})
    rated.store(study, [(cast.make_annotator(study, name, name), items[0], {"harm": 1})])
    page = BeautifulSoup(current_report(study, "html", with_names=True), "html.parser")
    assert name in page.text
    assert not page.select("[src], script, link[rel=stylesheet]")
    assert ".chart-row" in page.style.string
    assert "url(" not in page.style.string
    assert "\x1b" not in current_report(study, "text", with_names=True)


MIXED = f"""{rated.TWO_FACTORS}
[[factors]]
key = "themes"
kind = "multilabel"
values = ["a", "b"]
[[factors]]
key = "mood"
kind = "nominal"
values = ["low", "high"]
"""


@pytest.mark.parametrize("seed", range(4))
def test_ragged_studies_never_break_the_report(db, seed):
    chance, study = random.Random(seed), cast.make_study(rubric=MIXED)
    contexts.save_context(study=study, name="Line", weights=dict.fromkeys(rated.FRAMEWORKS, 1), actor=None)
    raters = [
        cast.make_annotator(study, str(n), chance.choice([*rated.FRAMEWORKS, ""]))
        for n in range(chance.randint(1, 7))
    ]
    possible = {
        f.key: [None, "cannot judge", *([[], ["a"], ["a", "b"]] if f.kind == "multilabel" else f.values)]
        for f in rubric_of(study).factors
    }
    used = {key: chance.sample(every, chance.randint(1, len(every))) for key, every in possible.items()}
    items, share = cast.make_items(study, chance.choice([1, 3, 12, 45])), chance.choice([0.3, 1])
    rows = [
        (rater, item, {key: x for key in used if (x := chance.choice(used[key])) is not None})
        for rater in raters
        for item in items
        if chance.random() < share
    ]
    rated.store(study, rows)
    rated.store(study, rows[::7], round=2)
    text = current_report(study, "text")
    assert f"Scores: {sum(len(answers) for *_, answers in rows):,} " in text
    assert not {"None", "nan", "inf", "nan%"} & set(text.split())
