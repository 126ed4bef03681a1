"""The roster and grades, against a platform with Moodle's habits and one with Canvas's."""

import time
from collections import defaultdict

import pytest
from werkzeug.wrappers import Response

from autograder.errors import CourseError
from autograder.lms.grades import OutgoingGrade, ours
from autograder.lms.lti import platform
from autograder.lms.lti.client import LtiClient
from autograder.lms.lti.keys import public_set
from autograder.lms.lti.posting import Poster
from tests.lms.lti.mock_platform import CANVAS, ROLE, SCOPES, MockPlatform, reply, rsa_key

both = pytest.mark.parametrize("lms", ["moodle", "canvas"], indirect=True)


def connect(lms, scopes=SCOPES):
    key = rsa_key("tool").as_dict(private=True)
    lms.tool_keys = lambda: public_set([key])
    return LtiClient(lms.platform, key, [lms.url], scopes)


class Class:
    """Scores out of 100, for a column out of 10."""

    def __init__(self, lms):
        self.lms, self.client, self.record = lms, connect(lms), defaultdict(list)
        self.item, self.there = self.client.line_item(lms.add_item(10)), lms.scores[1]

    def remember(self, values, confirmed):
        for student, value in values.items():
            self.record[student].append((value, confirmed))

    def post(self, scores, held=()):
        def grades():
            return [
                (id, OutgoingGrade(id, "", [], score, 100, id in held, ours=ours(self.record[id])))
                for id, score in scores.items()
            ]

        self.lms.times.clear()
        poster = Poster(self.client, self.item, grades, self.remember, self.lms.kind == "canvas")
        poster.run(60)
        return {id: outcome.state for id, outcome in poster.outcomes.items()}


@both
def test_the_roster_comes_whole(lms):
    role = "Learner" if lms.kind == "moodle" else f"{ROLE}#Learner"
    lms.members = [{"user_id": n, "roles": [role], "lis_person_sourcedid": f"s{n}"} for n in range(25)]
    lms.members[3]["status"] = "Inactive"
    members = connect(lms).members(f"{lms.url}/members")
    assert [(m.subject, m.ids) for m in members if m.role] == [
        (str(n), [f"s{n}"]) for n in range(25) if n != 3
    ]
    assert not any("limit" in request for request in lms.requests)


def test_no_request_follows_the_platform_elsewhere_or_for_ever(lms, monkeypatch):
    client, url = connect(lms), f"{lms.url}/members"
    client.members(url)
    with MockPlatform() as other:
        for answer, reason in (
            (reply({"members": []}, Link=f'<{other.url}/members>; rel="next"'), "not registered"),
            (reply({"members": []}, Link=f'<{url}>; rel="next"'), "never end"),
            (reply({}, 307, Location=f"{other.url}/members"), "307"),
            (reply({}), "without a valid members"),
            (Response("<html>Sign in</html>"), "other than JSON"),
        ):
            lms.before = lambda request, answer=answer: answer
            with pytest.raises(CourseError, match=reason):
                client.members(url)
        assert not other.requests
    monkeypatch.setattr(platform, "TIME_LIMITS", (1, 0.01))
    lms.before = lambda request: time.sleep(0.2)
    with pytest.raises(CourseError, match="in time"):
        client.members(url)


@both
def test_what_is_posted_and_what_is_left(lms):
    own = Class(lms)
    own.there["4"] = 3
    scores = {"1": 80, "2": 0, "3": 50, "4": 70, "5": 90, "6": 110, "7": 60, "8": 40}
    states = own.post(scores, held=["3"])
    assert states == dict.fromkeys(scores, "posted") | {"3": "held", "4": "changed"}
    bonus = 10 if lms.kind == "moodle" else 11
    assert own.there == {"1": 8, "2": 0, "4": 3, "5": 9, "6": bonus, "7": 6, "8": 4}
    assert all((CANVAS in body) == (lms.kind == "canvas") for body in lms.bodies)
    assert not any(body.get(CANVAS, {}).get("new_submission") for body in lms.bodies)
    lms.tokens.clear()
    assert own.post(scores, held=["3"]) == states and set(lms.accepted.values()) == {1}
    own.there |= {"5": 2, "8": None}
    states = own.post(scores | {"1": 85, "5": 95, "6": 70, "7": None})
    assert own.there == {"1": 8.5, "2": 0, "3": 5, "4": 3, "5": 2, "6": 7, "7": None, "8": None}
    assert [states[id] for id in "578"] == ["changed", "excused", "changed"]


def test_a_change_in_the_middle_of_a_run_is_kept(lms):
    own = Class(lms)
    lms.before = lambda request: own.there.update({"2": 1}) if "scores" in request.path else None
    assert own.post({"1": 80, "2": 90}) == {"1": "posted", "2": "changed"} and own.there["2"] == 1


def test_a_refused_score_stops_nobody_elses_and_an_outage_stops_the_run(lms):
    own = Class(lms)
    lms.before = lambda request: reply({"error": "Not a student"}, 422) if b'"1"' in request.data else None
    assert own.post({"1": 80, "2": 90}) == {"1": "failed", "2": "posted"}
    assert sum("scores" in request for request in lms.requests) == 2
    lms.before = lambda request: Response("Rate Limit Exceeded", 403) if "scores" in request.path else None
    with pytest.raises(CourseError, match="Rate Limit"):
        own.post({str(n): 50 for n in range(3, 100)})
    assert sum("scores" in request for request in lms.requests) < 20


def test_nothing_is_posted_where_the_column_cannot_be_read(lms):
    own = Class(lms)
    own.client = connect(lms, [scope for scope in SCOPES if "result" not in scope])
    with pytest.raises(CourseError, match="result.readonly"):
        own.post({"1": 80})
    assert not own.there


@both
def test_none_is_lost_or_doubled_when_requests_fail(lms):
    own, scores = Class(lms), {str(n): n for n in range(40)}
    lms.failing = 0.2
    assert set(own.post(scores).values()) == {"posted"}
    assert own.there == pytest.approx({id: score / 10 for id, score in scores.items()})
    assert set(lms.accepted.values()) == {1}
