"""Invitations, passwords, tokens, the limit on guessing, and mail."""

import re
import smtplib
from datetime import timedelta
from unittest.mock import MagicMock

import pytest

from autograder.db import models
from autograder.errors import CourseError
from autograder.lms.matching import Person
from autograder.services.site.invitations import invite_all, links_for
from autograder.services.site.members import enrol
from autograder.web.server import deployment_faults
from tests.campus import JSON, PAGE

PASSWORD = "a long synthetic phrase"


def link(campus, id):
    return links_for(campus.term, [campus.people[id]], "http://localhost").links[0][1]


def sign_in(campus, id, password, address="127.0.0.1", path="/sign-in"):
    return campus.client().post(path, {"id": id, "password": password}, REMOTE_ADDR=address)


def join(campus, id):
    (browser := campus.client()).post(link(campus, id))
    browser.post("/account/password", {"password": PASSWORD})
    return browser


def test_a_link_works_once_and_expires_and_then_a_password_does(campus):
    first, spare, late, browser = (
        link(campus, "ada"),
        link(campus, "ada"),
        link(campus, "ben"),
        campus.client(),
    )
    assert campus.client().get(first).status_code == 200  # as a mail scanner does
    assert browser.post(first).url == "/account/password"
    assert [campus.client().post(used).status_code for used in (first, spare)] == [403, 403]
    assert browser.post("/account/password", {"password": "password123"}).status_code == 400
    assert browser.post("/account/password", {"password": PASSWORD}).status_code == 302
    assert browser.post("/account/password", {"password": f"{PASSWORD} again"}).status_code == 400
    assert campus.client().get("/course/hw1/", headers=PAGE).url == "/sign-in?next=%2Fcourse%2Fhw1%2F"
    assert (
        sign_in(campus, " ADA@example.edu", PASSWORD, path="/sign-in?next=/course/hw1/").url == "/course/hw1/"
    )
    assert sign_in(campus, "ada", PASSWORD, path="/sign-in?next=//other.example").url == "/"
    campus.now += timedelta(days=15)
    assert campus.client().post(late).status_code == 403
    assert late.rpartition("/")[2] not in str(list(models.Invitation.objects.values()))


def test_guessing_is_limited_without_letting_one_address_lock_a_classmate_out(campus):
    join(campus, "ada")
    for id in ("ada", "nobody"):
        assert [sign_in(campus, id, "wrong").status_code for _ in range(9)] == [403] * 8 + [429]
    assert sign_in(campus, "ada@example.edu", PASSWORD).status_code == 429
    assert sign_in(campus, "ada", PASSWORD, "127.0.0.2").status_code == 302
    campus.now += timedelta(minutes=16)
    assert sign_in(campus, "ada", PASSWORD).status_code == 302


def test_a_token_hands_in_and_does_nothing_else_until_it_is_replaced(campus):
    browser = join(campus, "ada")
    old, new = (re.search(r"mlc-[\w-]+", browser.post("/account/token").text)[0] for _ in range(2))

    def status(token, path="/api/hand-in/hw1"):
        return campus.client().get(path, headers=JSON | {"Authorization": f"Bearer {token}"}).status_code

    assert [status(new), status(old), status(""), status(new, "/course/")] == [200, 401, 401, 403]
    assert browser.post("/api/hand-in/hw1").status_code == 401  # a cookie is not enough
    join(campus, "ada")
    assert status(new) == 401 and browser.get("/course/").status_code == 403


def test_inviting_joins_those_whom_the_term_knows_and_refuses_a_doubt_whole(open_campus, school):
    school.grade(school.timed(ada=(70, -1)))
    campus = open_campus()
    assert models.Enrolment.objects.count() == 3 and "Attempt 1" in campus.get("ada", "/course/hw1/").text
    for doubtful in (Person(["ada", "ben"], ""), Person(["ben"], "Quite Other")):
        with pytest.raises(CourseError, match="ben"):
            enrol(campus.term, [Person(["new"], ""), doubtful])
    assert models.Enrolment.objects.count() == 3


def test_links_are_mailed_to_those_who_have_not_signed_in(campus, monkeypatch):
    monkeypatch.setenv("MLCOURSE_SMTP_URL", "smtp+tls://course:p%40ss@127.0.0.1")
    monkeypatch.setenv("MLCOURSE_MAIL_FROM", "course@example.edu")
    monkeypatch.setattr(smtplib, "SMTP", connect := MagicMock())
    campus.client("ada")
    sent = invite_all(campus.term, [Person([id], "") for id in ("ada", "ben", "no-address")], "student")
    server = connect.return_value
    assert connect.call_args.args == ("127.0.0.1", 587) and server.starttls.called
    server.login.assert_called_once_with("course", "p@ss")
    ((_, to, message),) = [call.args for call in server.sendmail.call_args_list]
    assert sent.mailed == 1 and to == ["ben@example.edu"] and sent.links[1][1] in message.decode()
    connect.side_effect = ConnectionRefusedError("refused")
    sent = invite_all(campus.term, [Person(["cy"], "")], "student")
    assert sent.links and "took no mail" in sent.faults[0] and "p%40ss" not in sent.faults[0]


def test_djangos_deployment_checks_pass_behind_tls_only(campus, monkeypatch):
    monkeypatch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE", raising=False)  # the browser tests set it
    assert deployment_faults(campus.term, "https://course.example") == []
    assert any("SESSION_COOKIE_SECURE" in fault for fault in deployment_faults(campus.term, ""))
