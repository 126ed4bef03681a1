"""Single sign-on, against a provider on loopback that says whatever a test wants."""

import base64
import hashlib
import os
import time
from urllib.parse import parse_qsl, urlsplit

import pytest

from autograder.errors import CourseError
from autograder.services.identities import separate
from autograder.services.site import credentials
from autograder.services.site.members import set_dropped
from autograder.web.auth.provider import provider_from_environment
from tests.campus import Campus
from tests.lms.lti.mock_platform import MockPlatform, reply, rsa_key


class Provider(MockPlatform):
    def route(self, request, path):
        if path[0] == ".well-known":
            return self.on_configuration(request)
        if path == ["token"]:
            challenge = base64.urlsafe_b64encode(
                hashlib.sha256(request.form["code_verifier"].encode()).digest()
            )
            assert challenge.decode().rstrip("=") == self.asked["code_challenge"]
            assert (request.authorization.username, request.authorization.password) == ("client", "hush")
            return reply({"access_token": "a", "token_type": "Bearer"} | self.token)
        return self.on_keys(request)

    def sign_in(self, client, subject="1", email="ada@example.edu", sign=None, next="/account", **more):
        self.asked = dict(parse_qsl(urlsplit(client.get("/sso/start", {"next": next}).url).query))
        now = int(time.time())
        claims = {"iss": self.url, "aud": "client", "sub": subject, "iat": now, "exp": now + 60}
        claims |= {"nonce": self.asked["nonce"], "email": email, "email_verified": True} | more
        self.token = (sign or (lambda claims: {"id_token": self.sign(claims)}))(claims)
        self.callback = f"/sso/callback?code=c&state={self.asked['state']}"
        return client.get(self.callback)


@pytest.fixture
def provider(monkeypatch):
    with Provider() as found:
        for name, value in (("ISSUER", found.url), ("CLIENT_ID", "client"), ("CLIENT_SECRET", "hush")):
            monkeypatch.setenv(f"MLCOURSE_OIDC_{name}", value)
        yield found


def signed_in(client):
    page = client.get("/account")
    return page.wsgi_request.user.username if page.status_code == 200 else None


def test_only_a_sound_token_for_someone_on_the_roster_signs_in(school, monkeypatch, provider):
    campus, now = Campus(school, monkeypatch), int(time.time())
    client = campus.client()
    assert "MLCOURSE_OIDC_CLIENT_SECRET" not in os.environ

    def unsigned(claims):
        return {"id_token": f"eyJhbGciOiJub25lIn0.{provider.sign(claims).split('.')[1]}."}

    for change in (
        {"exp": now - 60},
        {"aud": "other"},
        {"iss": "https://other.example"},
        {"nonce": "other"},
        {"sign": unsigned},
        {"sign": lambda claims: {"id_token": provider.sign(claims, rsa_key("other"))}},
        {"sign": lambda claims: {"userinfo": claims}},
        {"email_verified": False},
        {"email": "stranger@example.edu", "name": "Sampleada Syntheticada"},
        {"name": "Another Person"},
    ):
        assert provider.sign_in(client, **change).status_code == 403 and not signed_in(client), change
    assert provider.sign_in(client, email="ADA@example.edu", iat=now + 10).url == "/account"
    assert signed_in(client) == "ada"
    assert (
        client.get(provider.callback).status_code == campus.client().get(provider.callback).status_code == 403
    )
    assert provider.sign_in(other := campus.client(), email="ben@example.edu", next="//a.example").url == "/"
    assert signed_in(other) == "ada"
    assert "somebody else" in provider.sign_in(campus.client(), subject="2").text
    separate(campus.term, "ada")
    assert not signed_in(client) and provider.sign_in(client, subject="2").status_code == 302
    set_dropped(campus.term, campus.people["ada"], True, "prof")
    assert "no longer" in provider.sign_in(campus.client(), subject="2").text


def test_passwords_can_be_switched_off_and_another_claim_used(school, monkeypatch, provider):
    monkeypatch.setenv("MLCOURSE_PASSWORDS", "off")
    monkeypatch.setenv("MLCOURSE_OIDC_CLAIM", "number")
    campus = Campus(school, monkeypatch)
    client = campus.client()
    credentials.set_password(campus.term, campus.people["ben"].user, "a long password")
    assert 'type="password"' not in client.get("/sign-in").text
    assert client.post("/sign-in", {"id": "ben", "password": "a long password"}).status_code == 403
    provider.before = lambda request: reply({}, 500)
    assert client.get("/sso/start").status_code == 503
    provider.before = lambda request: None
    assert provider.sign_in(client, number="ben").status_code == 302 and signed_in(client) == "ben"
    assert [client.get(path).status_code for path in ("/forgot", "/account/password")] == [403, 403]
    monkeypatch.delenv("MLCOURSE_OIDC_ISSUER")
    with pytest.raises(CourseError, match="MLCOURSE_OIDC_ISSUER"):
        provider_from_environment()
