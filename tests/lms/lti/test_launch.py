"""Which launches are taken, whom they are for, and dynamic registration."""

import base64
import json
import time

import pytest
from joserfc import jwt
from joserfc.jwk import OctKey

from autograder.errors import CourseError
from autograder.lms.lti import launch
from autograder.lms.lti.launch import read_launch
from autograder.lms.lti.platform import origin
from autograder.lms.lti.registration import register
from autograder.lms.lti.roles import site_role
from tests.lms.lti.mock_platform import CLAIM, ROLE, reply, rsa_key


def test_a_launch_that_is_not_for_this_client_now_is_refused(lms):
    now = int(time.time())
    for change, reason in (
        ({"exp": now - 60}, "expired"),
        ({"iat": now + 120}, "future"),
        ({"iss": "https://other.example"}, "iss"),
        ({"aud": "other"}, "aud"),
        ({"aud": ["client", "other"]}, "azp"),
        ({"azp": "other"}, "azp"),
        ({"nonce": "other"}, "nonce"),
        ({"sub": ""}, "sub"),
        ({"sub": "a\0"}, "sub"),
        ({f"{CLAIM}deployment_id": "8"}, "deployment"),
        ({f"{CLAIM}version": "1.1"}, "version"),
        ({f"{CLAIM}context": None}, "context"),
        ({f"{CLAIM}message_type": "LtiDeepLinkingRequest"}, "deep-linking"),
        ({f"{CLAIM}message_type": "LtiStartProctoring"}, "message_type"),
    ):
        with pytest.raises(CourseError, match=reason):
            read_launch(lms.platform, lms.sign(lms.claims("n") | change), "n")
    for missing in ("exp", "nonce", "aud", "sub"):
        claims = {name: value for name, value in lms.claims("n").items() if name != missing}
        with pytest.raises(CourseError, match=missing):
            read_launch(lms.platform, lms.sign(claims), "n")
    for skew in ({"iat": now + 10, "nbf": now + 10}, {"exp": now - 10}, {"aud": ["client"]}):
        assert read_launch(lms.platform, lms.sign(lms.claims("n") | skew), "n").sub == "1"


def test_only_the_platforms_key_signs_and_it_may_be_rotated(lms, monkeypatch):
    claims = lms.claims("n")
    parts = (base64.urlsafe_b64encode(json.dumps(p).encode()).decode() for p in ({"alg": "none"}, claims))
    unsigned = ".".join(part.rstrip("=") for part in parts) + "."
    shared = jwt.encode({"alg": "HS256", "kid": "lms"}, claims, OctKey.generate_key())
    for token in (
        unsigned,
        shared,
        lms.sign(claims, rsa_key("other")),
        "",
        "é.é.é",
        "e30.e30.e30",
        "W10.W10.",
    ):
        with pytest.raises(CourseError, match="not signed"):
            read_launch(lms.platform, token, "n")
    assert lms.requests == ["GET /keys?"]
    lms.key = rsa_key("other")
    monkeypatch.setattr(launch, "_KEYS_ASKED", 0)
    assert read_launch(lms.platform, lms.sign(claims), "n").sub == "1"


def test_only_ids_that_the_platform_vouches_for_are_given(lms):
    for more, ids in (
        ({"id": "s1", "email": "a@uni.example"}, ["s1"]),
        ({"id": "$Person.sourcedId", "email": "a@uni.example", "email_verified": "false"}, []),
        ({"email": "a@uni.example", "email_verified": True}, ["a@uni.example"]),
    ):
        assert read_launch(lms.platform, lms.sign(lms.claims("n", **more)), "n").who.ids == ids


@pytest.mark.parametrize(
    "roles, expected",
    [
        (["#Learner"], "student"),
        (["#Instructor"], "instructor"),
        (["#Administrator"], "instructor"),  # Open edX's course admin
        (["#Instructor", "/Instructor#TeachingAssistant"], "ta"),  # Canvas
        (["#Instructor", "/instructor#TeachingAssistant"], "ta"),
        (["#Learner", "/Instructor#TeachingAssistant"], "student"),  # Open edX's forum helper
        (["#Learner", "#Instructor"], "student"),
        (["#Instructor", "/Instructor#Grader"], "marker"),
        (["/Learner#Instructor"], "student"),
        (["#Mentor", "#ContentDeveloper"], ""),
    ],
)
def test_the_least_of_the_roles_in_the_course_counts(roles, expected):
    outside = [
        ROLE.replace("membership", f"{kind}/person#Administrator") for kind in ("institution", "system")
    ]
    assert site_role([ROLE + role for role in roles] + outside) == expected


def test_an_address_must_be_encrypted_or_on_loopback():
    assert origin("https://LMS.example:443/a?b") == "https://lms.example"
    for url in (
        "http://lms.example",
        "javascript:1",
        "https://a@b.example",
        "https://a.example\\b",
        "https://[",
        "",
    ):
        with pytest.raises(CourseError):
            origin(url)


@pytest.mark.parametrize("lms, deployment", [("moodle", "7"), ("canvas", "")], indirect=["lms"])
def test_dynamic_registration(lms, deployment):
    found = register(f"{lms.url}/configuration", "once", "https://ml.example", "ML")
    assert vars(found) == vars(lms.platform) | {"deployment_id": deployment}
    assert lms.registered["redirect_uris"] == ["https://ml.example/lti/launch"]
    settings = lms.on_configuration(None).json | {"issuer": "https://other.example"}
    lms.before = lambda request: reply(settings)
    with pytest.raises(CourseError, match="another issuer"):
        register(f"{lms.url}/configuration", "once", "https://ml.example", "ML")
