"""A site that is linked to a mock LMS."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from autograder.db import models
from autograder.lms.lti import client
from autograder.services.lti import platforms
from autograder.services.lti.tasks import Sweeper
from tests.campus import PAGE, Campus
from tests.lms.lti.mock_platform import MockPlatform, rsa_key


def hidden(page, name):
    return html.unescape(re.search(f'name="{name}" value="(.*?)"', page.text)[1])


class Linked(Campus):
    def connect(self, lms):
        self.lms = lms
        keys = platforms.public_keys(self.term)
        lms.tool_keys = lambda: keys
        return self

    @property
    def admin(self):
        """A browser with the printed link. It is a new one, as tests move the clock past a session's end."""
        (browser := self.client()).get("/static/app.css", {"token": self.site.secret})
        return browser

    def link(self):
        self.change("register", **vars(self.lms.platform))
        self.launch("900", "Instructor")
        self.change("link", pk=models.LtiCourse.objects.get().pk)
        return self

    def change(self, action, **data):
        return self.admin.post(f"/lms/{action}", data, follow=True).text

    def signed(self, browser, subject, role="Learner", **more):
        """Starts a login, and returns the form that the LMS answers with."""
        start = browser.post("/lti/login", {"iss": self.lms.url, "login_hint": subject})
        asked = dict(parse_qsl(urlsplit(start.url).query))
        token = self.lms.sign(self.lms.claims(asked["nonce"], subject, role, **more))
        return {"id_token": token, "state": asked["state"]}

    def launch(self, subject, role="Learner", browser=None, **more):
        browser = browser or self.client()
        return browser.post("/lti/launch", self.signed(browser, subject, role, **more), headers=PAGE)

    def who(self, subject, role="Learner", **more):
        """Returns the id and role with which a launch signs in, or None."""
        response = self.launch(subject, role, **more)
        user = response.client.session.get("_auth_user_id")
        assert response.status_code == (302 if user else 403)
        return user and models.Enrolment.objects.values_list("student_id", "role").get(user=user)

    def list(self, **people):
        """Sets the LMS's roster: each student's id here, with their subject."""
        self.lms.members = [
            {"user_id": subject, "roles": ["Learner"], "lis_person_sourcedid": id}
            for id, subject in people.items()
        ]

    def turn(self):
        """Does what a worker does with nobody asking."""
        self.lms.times.clear()
        self.work()
        self.sweep()
        Sweeper(self.term).sweep()
        self.work()
        return self.admin.get("/lms").text


@pytest.fixture
def open_site(school, monkeypatch, request):
    names = iter(range(100))
    monkeypatch.setattr(client, "PAUSE", 0)
    monkeypatch.setattr(platforms, "new_key", lambda: rsa_key(f"tool{next(names)}").as_dict(private=True))
    with MockPlatform(getattr(request, "param", "moodle")) as lms:
        yield lambda **options: Linked(school, monkeypatch, **options).connect(lms)


@pytest.fixture
def site(open_site):
    return open_site().link()
