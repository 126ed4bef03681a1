"""Set-up, who gets in as whom, deep links and the roster."""

import html
import re
import time
from datetime import timedelta

import pytest

from autograder.db import models
from autograder.services.lti import roster
from autograder.services.site.members import members, set_role
from tests.lms.lti.mock_platform import DL, reply
from tests.web.lti.conftest import hidden

FRAMED = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}


def test_nobody_enters_and_nothing_is_fetched_until_an_instructor_has_registered_and_linked(open_site):
    site = open_site()
    lms, browser = site.lms, site.client()
    assert "not registered" in browser.get("/lti/login", {"iss": lms.url, "login_hint": "1"}).text
    query = f"openid_configuration={lms.url}/configuration&registration_token=once"
    assert browser.post(f"/lti/register?invitation=made-up&{query}").status_code == 403
    link = html.unescape(re.search('id="registration">(.*?)<', site.admin.get("/lms").text)[1])
    assert lms.url in browser.get(f"{link}&{query}", headers=FRAMED).text and not lms.requests
    assert "Registered" in browser.post(f"{link}&{query}").text
    assert browser.post(f"{link}&{query}").status_code == 403 and len(lms.requests) == 2
    assert not site.who("1", id="ada") and not models.LtiCourse.objects.exists()
    assert not site.who("900", "Instructor") and not site.who("1", id="ada")
    assert "Synthetic &lt;ML&gt;" in site.change("link", pk=models.LtiCourse.objects.get().pk)
    assert site.launch("1", id="ada", assignment="hw2").url == "/course/hw2/"
    assert site.launch("900", "Instructor", assignment="hw2").url == "/a/hw2/"
    assert not site.who("1", id="ada", course="c2") and not site.who("900", "Instructor", course="c2")
    assert not site.who("1", id="ada", deployment="8")
    assert "Unlink that first" in site.change("link", pk=models.LtiCourse.objects.get(context_id="c2").pk)
    site.enrol("tia", role="ta")
    assert "invitation=" not in site.get("tia", "/lms").text and site.get("ada", "/lms").status_code == 403
    assert site.post("tia", "/lms/rotate").status_code == 403


def test_a_launch_works_once_in_the_browser_that_started_it(site, monkeypatch):
    browser, other = site.client(), site.client()
    form = site.signed(browser, "1", id="ada")
    assert hidden(other.post("/lti/launch", form), "again")
    assert "cookies" in other.post("/lti/launch", form | {"again": "1"}).text
    other.cookies = type(other.cookies)({name: cookie.value for name, cookie in browser.cookies.items()})
    assert browser.post("/lti/launch", form).status_code == 302
    assert "used up" in other.post("/lti/launch", form).text and "_auth_user_id" not in other.session
    fresh, session = site.signed(browser, "1"), browser.session.session_key
    assert "nonce" in browser.post("/lti/launch", fresh | {"id_token": form["id_token"]}).text
    assert browser.post("/lti/launch", fresh).status_code == 302 and browser.session.session_key == session
    assert browser.post("/lti/launch").status_code == browser.get("/lti/launch").status_code == 403
    stale, later = site.signed(browser, "1", exp=int(time.time()) + 9000), time.time() + 700
    monkeypatch.setattr(time, "time", lambda: later)
    assert "too old" in browser.post("/lti/launch", stale).text


def test_a_frame_is_offered_a_window_but_deep_linking_stays_in_it(site):
    hints = {"iss": site.lms.url, "login_hint": "1", "lti_message_hint": '{"a": 1}'}
    page = site.client().post("/lti/login", hints, headers=FRAMED)
    assert 'target="_blank"' in page.text and "X-Frame-Options" not in page
    assert site.client().get("/course/", headers=FRAMED).status_code == 403
    hints["target_link_uri"] = "http://localhost/lti/launch?select=1"
    assert "lti_message_hint=%7B" in site.client().post("/lti/login", hints, headers=FRAMED).url
    choose = {"accept_multiple": True, "data": "opaque"}
    assert site.launch("1", id="ada", choose=choose).status_code == 403
    form = site.signed(site.client(), "900", "Instructor", choose=choose)
    page = site.client().post("/lti/launch", form, headers=FRAMED)
    assert not page.cookies and site.client().post("/lti/launch", form).status_code == 403
    chosen = {"ticket": hidden(page, "ticket"), "assignment": ["hw1", "hw3"]}
    claims = site.lms.read(hidden(site.client().post("/lti/choose", chosen), "JWT"))
    first, second = claims[f"{DL}content_items"]
    assert (claims["aud"], claims[f"{DL}data"], second["custom"]) == (
        site.lms.url,
        "opaque",
        {"assignment": "hw3"},
    )
    assert first["lineItem"]["scoreMaximum"] == 100
    assert first["submission"] == {"endDateTime": "2025-01-10T17:00:00+00:00"}
    assert site.client().post("/lti/choose", chosen | {"ticket": form["state"]}).status_code == 403


def test_a_launch_joins_a_row_only_by_a_vouched_id(site):
    site.enrol("prof", role="instructor")
    assert not site.who("1", name="Sampleada Syntheticada", email="ada@example.edu") and not site.who("ada")
    assert not site.who("4", "Mentor", id="ada") and not site.who("5", id="prof")
    assert not site.who("6", id="cy", name="Another Person")
    assert site.who("2", email="ben@example.edu", email_verified=True) == ("ben", "student")
    assert site.who("2", id="ada") == ("ben", "student") and not site.who("7", id="ben")
    waiting = {one.subject: one.pk for one in roster.waiting()}
    assert waiting.keys() == {"1", "ada", "5", "6", "7"}
    assert "has the role" in site.change("join", pk=waiting["1"], student="prof")
    assert "Nobody" in site.change("join", pk=waiting["1"], student="ben")
    site.change("join", pk=waiting["1"], student="ada")
    site.change("enrol", pk=waiting["7"])
    assert site.who("1") == ("ada", "student") and site.who("7")[0].startswith("lms-")
    browser = site.launch("2").client
    site.change("separate", student="ben")
    assert browser.get("/account").status_code == 403 and not site.who("2", id="ben@example.edu")


def test_staff_keep_the_role_given_here_until_the_lms_changes_it(site):
    assert site.who("900", "Instructor", id="t1") == ("t1", "instructor")
    set_role(site.term, models.Enrolment.objects.get(student_id="t1"), "marker")
    assert site.who("900", "Instructor") == ("t1", "marker")
    assert site.who("900", "Learner") == ("t1", "student")
    site.who("1", id="ada")
    site.hand_in("ada")
    assert site.who("1", "Instructor") == ("ada", "student")


@pytest.mark.exhaustive
def test_the_roster_follows_the_lms_and_a_student_who_drops_keeps_their_work(site):
    def present():
        site.now += timedelta(hours=1)
        site.page = site.turn()
        return {one.id for one in members(site.term) if not one.has_dropped}

    everybody = {"ada": 1, "ben": 2, "cy": 3} | {f"new{n}": 10 + n for n in range(6)}
    site.list(**everybody)
    assert present() == everybody.keys() == site.scores().keys()
    site.hand_in("ada", 80)
    site.list(**{id: subject for id, subject in everybody.items() if id != "ada"})
    assert present() == everybody.keys() - {"ada"} and site.scores()["ada"] == 80
    assert site.client("ada").get("/account").status_code == 403
    site.list(**everybody)
    assert present() == everybody.keys()
    site.list(ada=1)
    assert present() == everybody.keys() and "lacks 8 of 9" in site.page
    site.lms.before = lambda request: reply({}, 500)
    assert present() == everybody.keys() and "answered 500" in site.page
    site.lms.before = lambda request: None
    site.change("drop")
    assert present() == {"ada"}


@pytest.mark.exhaustive
def test_rotation_brings_in_a_key_that_was_already_published(site):
    def published():
        keys = site.client().get("/lti/jwks").json()["keys"]
        assert all(key.keys() <= {"kty", "n", "e", "kid", "alg", "use"} for key in keys)
        return [key["kid"] for key in keys]

    first, second = published()
    site.list(ada=1)
    site.change("rotate")
    assert published()[0] == second and first not in published()
    assert "Read at" in site.turn()  # by an LMS that still has the old set
