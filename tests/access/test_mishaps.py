"""No page fails on nonsense in its fields, or once a rater has been erased."""

from urllib.parse import parse_qs, urlencode, urljoin, urlsplit

import pytest

from annotate.domain.people import erasure
from annotate.domain.statistics import snapshots
from tests.access.walk import Visitor
from tests.access.world import NAME, World

pytestmark = pytest.mark.slow

NONSENSE = ["9" * 30, "9" * 5000, "-1", "²", "nan"]


def targets(reply):
    """The forms and the links with a query on a page: method, path, and fields with their usual values."""
    fields = {}
    for tag, attributes in reply.elements:
        url = urlsplit(urljoin(reply.address, attributes.get("action") or attributes.get("href", "")))
        if tag == "form":
            fields = {}
            yield attributes.get("method", "get").upper(), url.path, fields
        elif tag in ("input", "select", "textarea") and attributes.get("name"):
            fields[attributes["name"]] = attributes.get("value", "")
        elif tag == "a" and url.query:
            yield "GET", url.path, {name: values[0] for name, values in parse_qs(url.query).items()}


@pytest.mark.parametrize("person", ["admin", "rater"])
def test_nonsense_in_every_field(db, person):
    visitor = Visitor(World(), person)
    pages = [reply for reply in visitor.walk(methods=["GET"]) if reply.status == 200]
    found = [target for page in pages for target in targets(page)]
    distinct = {(method, path, *fields): (method, path, fields) for method, path, fields in found if fields}
    assert len(distinct) > 5
    failed = []
    for method, path, fields in distinct.values():
        for value in NONSENSE:
            sent = dict.fromkeys([*fields, "page"], value)
            address = f"{path}?{urlencode(sent)}" if method == "GET" else path
            if visitor.ask("page", method, address, sent).status >= 500:
                failed.append(f"{method} {path} with {value[:30]} in {sorted(fields)}")
    assert not failed, "\n".join(failed)


@pytest.mark.parametrize("with_ratings", [False, True])
def test_every_page_works_after_an_erasure_and_none_names_the_rater(db, with_ratings):
    world = World()
    arguments = world.arguments()
    world.arguments = lambda: arguments
    for rater in world.study.annotators.filter(kind="human").exclude(
        user__in=filter(None, world.people.values())
    ):
        erasure.erase(study=world.study, rater_id=rater.pk, with_ratings=with_ratings, actor=world.admin)
    visitor = Visitor(world, "admin")
    replies = list(visitor.walk(methods=["GET"]))
    snapshots.bring_up_to_date(world.study)
    replies += visitor.walk(methods=["GET"])
    assert not [str(reply) for reply in replies if reply.status >= 500 or NAME in reply.text]
