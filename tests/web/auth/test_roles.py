"""The printed link, roles, the Host header and forged requests, tried on a few routes of this file's own."""

import pytest
from django.conf import settings
from django.http import HttpResponse
from django.middleware.csrf import get_token
from django.test import Client
from django.urls import path

from autograder.course import Course
from autograder.db import models
from autograder.services.opening import start_term
from autograder.web import urls
from autograder.web.auth.roles import Role
from autograder.web.settings import application
from autograder.web.site import Site


def view():
    return lambda request: HttpResponse(f"{request.user}|{get_token(request)}")


class Routes:
    urlpatterns = [
        *(path(role.name.lower(), role(view())) for role in Role),
        path("undeclared", view()),
        *urls.urlpatterns,
    ]


@pytest.fixture
def serve(tmp_path, toy_root, monkeypatch):
    monkeypatch.setenv("MLCOURSE_USER", "prof")
    term = start_term(tmp_path / "term", Course.open(toy_root))

    def start(**options):
        application(site := Site(term, **options))
        settings.ROOT_URLCONF = Routes
        return site

    return start


def browser():
    return Client(enforce_csrf_checks=True, HTTP_HOST="localhost")


def test_each_role_reaches_only_its_routes_and_nobody_an_undeclared_one(serve):
    serve()
    names = ["public", "student", "marker", "ta", "instructor", "undeclared"]
    for reach, role in enumerate(["", *names[1:-1]], 1):
        client = browser()
        if role:
            client.force_login(user := models.User.objects.create(username=role))
            models.Enrolment.objects.create(student_id=role, role=role, user=user)
        assert [client.get(f"/{name}").status_code for name in names] == [200] * reach + [403] * (6 - reach)


def test_the_link_signs_in_an_instructor_until_the_secret_changes(serve):
    site, client = serve(), browser()
    for wrong in ("", "é", site.secret[:-1]):
        assert client.get("/instructor", {"token": wrong}).status_code == 403 and not client.cookies
    user, token = client.get("/instructor", {"token": site.secret}).text.split("|")
    assert user == "prof" and client.get("/undeclared").status_code == 403
    taken = models.User.objects.create(username="Bo")
    models.Enrolment.objects.create(student_id="bo", user=taken)
    for name, becomes in ((" Ada\n", "Ada"), ("Bo", "Bo (by link)")):
        client.post("/name", {"name": name, "csrfmiddlewaretoken": token})
        assert client.get("/instructor").text.startswith(f"{becomes}|")
    serve(secret=site.secret)
    assert client.get("/instructor").status_code == 200
    serve()
    assert client.get("/student").status_code == 403


def test_a_foreign_host_is_refused_unless_it_is_the_proxys(serve):
    for url, host, status in (
        ("", "localhost:9000", 200),  # the near end of a tunnel
        ("", "marks.example", 400),
        ("https://marks.example", "marks.example", 200),
        ("https://marks.example", "localhost.other.example", 400),
    ):
        secret = serve(url=url).secret
        assert Client(HTTP_HOST=host).get("/marker", {"token": secret}, secure=True).status_code == status


def test_a_request_from_another_page_is_refused(serve):
    site, client = serve(), browser()
    page = client.get("/marker", {"token": site.secret})
    assert "default-src 'none'" in page["Content-Security-Policy"]
    token = page.text.split("|")[1]
    for given, headers, status in (
        (token, {}, 200),
        ("", {}, 403),
        (token, {"Origin": "http://localhost:9000"}, 403),
        (token, {"Origin": "null"}, 403),
        (token, {"Sec-Fetch-Site": "cross-site"}, 403),
    ):
        assert client.post("/marker", {"csrfmiddlewaretoken": given}, headers=headers).status_code == status
    assert client.get("/static/app.css").status_code == 200
    assert client.get("/static/../urls.py").status_code == 400
