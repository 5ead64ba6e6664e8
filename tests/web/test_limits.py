import json
import time

import pytest
from django.db import connection
from django.http import HttpResponse
from django.test import Client
from django.urls import include, path, reverse

from annotate import urls
from annotate.models import User
from tests.support.cast import client_of


def careless(request):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE annotate_study SET seed = %s", [int(request.GET["n"])])
    return HttpResponse()


urlpatterns = [
    path("careless/", careless),
    path("api/closed/", lambda request: HttpResponse(status=401)),
    path("api/open/", lambda request: HttpResponse()),
    path("", include(urls)),
]
with_test_routes = pytest.mark.urls(__name__)


def test_each_person_has_an_allowance_a_minute(settings, rater, reviewer, monkeypatch):
    settings.REQUESTS_PER_MINUTE = 3
    client = client_of(rater)
    replies = [client.get(reverse("account")) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert 0 < int(replies[-1]["Retry-After"]) <= 60
    client.force_login(reviewer)
    assert client.get(reverse("account")).status_code == 200
    client.force_login(rater)
    assert client.get(reverse("account")).status_code == 429
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 60)
    assert client.get(reverse("account")).status_code == 200


@with_test_routes
def test_made_up_tokens_share_one_allowance(settings, client):
    settings.REQUESTS_PER_MINUTE = 2
    replies = [client.get("/api/closed/", headers={"Authorization": f"Bearer {n}"}) for n in range(3)]
    assert [reply.status_code for reply in replies] == [401, 401, 429]
    assert client.get("/api/open/", headers={"Authorization": "Bearer good"}).status_code == 200


def test_size_is_refused_from_the_header_alone(outsider):
    client, page = client_of(outsider), reverse("account")
    too_large = client.post(page, {"name": "x"}, CONTENT_LENGTH=str(501 * 10**6))
    assert (too_large.status_code, "500 MB" in too_large.text) == (413, True)
    not_an_upload = client.post("/api/v1/", "{}", "application/json", CONTENT_LENGTH=str(11 * 10**6))
    assert (not_an_upload.status_code, "10 MB" in not_an_upload.json()["detail"]) == (413, True)
    assert Client().post(reverse("account_login"), {}, CONTENT_LENGTH=str(11 * 10**6)).status_code == 413
    assert client.post(page, {str(n): "" for n in range(11_000)}).status_code == 413


def test_nul_is_refused_wherever_it_stands(outsider):
    client, page = client_of(outsider), reverse("account")
    replies = [client.get("/a%00/"), client.get(page, {"q": "\0"}), client.post(page, {"name": "a\0"})]
    assert [(reply.status_code, "NUL" in reply.text) for reply in replies] == [(400, True)] * 3
    assert not User.objects.get().name


@with_test_routes
@pytest.mark.parametrize(("text", "status"), [("a\0", 400), ("\\\0", 400), ("\\u0000", 200)])
def test_nul_in_json(client, text, status):
    assert client.post("/api/open/", json.dumps({"note": text}), "application/json").status_code == status


@with_test_routes
def test_numbers_beyond_the_database(study, admin):
    client = client_of(admin)
    assert client.get(reverse("member_reset", args=[study.slug, 10**30])).status_code == 404
    assert client.get("/careless/", {"n": 10**30}).status_code == 400


def test_unknown_host_names_the_setting(client):
    response = client.get("/", headers={"Host": "ratings.example.org"})
    assert (response.status_code, "DISSENSUS_URL" in response.text) == (400, True)
