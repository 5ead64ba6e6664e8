import re

from annotate.domain.access import access_to
from annotate.domain.rating import assignments, declarations, ratings
from annotate.domain.setup import progress
from tests.support import cast

PROGRESS = "/studies/pilot/progress/"


def test_work_counts_each_rating_once_under_the_framework_of_its_time(study, admin, rater):
    first, second, third = cast.make_items(study, 3)
    access = access_to(rater, "pilot")

    def save(item, seconds, score=4, **options):
        given = {"item_id": item.pk, "answers": cast.answers(study, score), "seconds": seconds}
        ratings.save_rating(study=study, annotator=access.rater, actor=None, **given, **options)

    save(first, 10)
    save(second, 30)
    save(second, 500, score=3, replaces=1)
    save(first, 900, round=2)
    engagement = study.frameworks.get(name="engagement-centered")
    declarations.declare(access=access, framework=engagement, statement="Connection first.", profile={})
    save(third, 95)
    cast.rate(study, cast.make_annotator(study, "model", kind="model"), third)
    page = cast.client_of(admin).get(PROGRESS)
    [(_, work, _)] = page.context["raters"]
    assert (work.ratings, work.median_seconds, work.total_seconds) == (3, 30, 135)
    by_framework = [(w and (w.ratings, w.median_seconds), n) for _, w, n in page.context["frameworks"]]
    assert by_framework == [((2, 20), 0), ((1, 95), 1), (None, 0)]
    assert "2 min 15 s" in page.text


def test_the_target_is_the_set_number_or_else_everyone(study):
    first, second = cast.make_items(study, 2)
    one, two = (cast.make_annotator(study, name) for name in "AB")
    for who, item in ((one, first), (two, first), (one, second)):
        cast.rate(study, who, item)
    assert progress.coverage(study) == progress.Coverage(items=2, ratings=3, at_target=1, wanted=2)
    cast.make_member(study, "newcomer", "rater")
    assert progress.coverage(study).at_target == 0
    study.raters_per_item = 1
    assert progress.coverage(study).is_complete


def test_skips_show_their_reasons_and_opt_outs_show_nowhere(study, admin, rater):
    cast.make_items(study, 2)
    study.annotators.update(opted_out=["hopelessness"])
    access = access_to(rater, "pilot")
    assignments.skip(access=access, assignment_id=assignments.next_assignment(access).pk, reason="Cut off")
    client = cast.client_of(admin)
    assert "Cut off" in client.get(PROGRESS).text
    for page in ("progress/", "people/", f"people/members/{rater.memberships.get().pk}/"):
        assert "hopelessness" not in client.get(f"/studies/pilot/{page}").text
    both = cast.make_member(study, "both", "admin", "rater")
    assert "Cut off" not in cast.client_of(both).get(PROGRESS).text


def test_an_open_page_hears_of_a_new_rating(study, admin, rater):
    item, client = cast.make_items(study, 1)[0], cast.client_of(admin)
    poll = re.search(r'hx-get="([^"]+)"', client.get("/studies/pilot/progress/").text)[1]
    assert client.get(poll, headers={"HX-Request": "true"}).status_code == 204
    cast.rate(study, rater, item)
    fragment = client.get(poll, headers={"HX-Request": "true"}).text
    assert ('data-label="Ratings">1<' in fragment, "<main" in fragment) == (True, False)
