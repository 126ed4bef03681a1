"""An LTI platform on loopback, with the habits that Moodle's and Canvas's source show. It is strict."""

import functools
import json
import logging
import random
import threading
import time
from collections import Counter
from datetime import datetime
from urllib.parse import urlencode

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from autograder.lms.lti.platform import Platform

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/"
DL = "https://purl.imsglobal.org/spec/lti-dl/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
CANVAS = "https://canvas.instructure.com/lti/submission"
SCOPES = [f"{AGS}scope/{name}" for name in ("lineitem", "lineitem.readonly", "result.readonly", "score")]
LIS = "application/vnd.ims.lis."
PAGE = 10


@functools.cache
def rsa_key(name):
    return RSAKey.generate_key(2048, {"kid": name})


def reply(data, status=200, **headers):
    return Response(json.dumps(data), status, headers, content_type="application/json")


class MockPlatform:
    def __init__(self, kind="moodle"):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.kind, self.key = kind, rsa_key("lms")
        self.tool_keys = None  # a function that gives the tool's key set
        self.members, self.items, self.scores, self.times = [], {}, {}, {}
        self.accepted, self.requests, self.bodies = Counter(), [], []
        self.tokens, self.registered = {}, None
        self.failing, self.random = 0, random.Random(0)
        self.before = lambda request: None  # may answer in the platform's place
        self.server = make_server("127.0.0.1", 0, Request.application(self.answer), threaded=True)
        self.url = f"http://127.0.0.1:{self.server.port}"
        self.query = "?type_id=7" if kind == "moodle" else ""
        self.platform = Platform(
            self.url, "client", f"{self.url}/auth", f"{self.url}/token", f"{self.url}/keys", "7"
        )

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    def add_item(self, maximum=100, **more):
        number = len(self.scores) + 1
        id = f"{self.url}/items/{number}{self.query}"
        self.items[number], self.scores[number] = {"id": id, "scoreMaximum": maximum, **more}, {}
        return id

    def claims(self, nonce, subject="1", role="Learner", id=None, assignment="", item=None, **more):
        now = int(time.time())
        claims = {
            "iss": self.url,
            "aud": "client",
            "sub": subject,
            "iat": now,
            "exp": now + 60,
            "nonce": nonce,
        }
        own = {
            "version": "1.3.0",
            "message_type": "LtiDeepLinkingRequest" if "choose" in more else "LtiResourceLinkRequest",
            "deployment_id": more.pop("deployment", "7"),
            "context": {"id": more.pop("course", "c1"), "title": "Synthetic <ML>"},
            "resource_link": {"id": "1"},
            "roles": [f"{ROLE}#{role}"],
            "lis": {"person_sourcedid": id or ("" if self.kind == "moodle" else None)},
            "tool_platform": {"product_family_code": self.kind},
            "custom": {"assignment": assignment} if assignment else [],
        }
        claims |= {CLAIM + name: value for name, value in own.items()}
        grades = {"scope": SCOPES, "lineitems": f"{self.url}/items{self.query}"}
        claims[f"{AGS}claim/endpoint"] = grades | ({"lineitem": item} if item else {})
        claims[f"{NRPS}claim/namesroleservice"] = {"context_memberships_url": f"{self.url}/members"}
        if "choose" in more:
            settings = {"deep_link_return_url": f"{self.url}/chosen", "accept_types": ["ltiResourceLink"]}
            claims[f"{DL}deep_linking_settings"] = settings | more.pop("choose")
        return claims | more

    def sign(self, claims, key=None):
        return jwt.encode({"alg": "RS256", "kid": self.key.kid}, claims, key or self.key)

    def read(self, token):
        return jwt.decode(token, KeySet.import_key_set(self.tool_keys())).claims

    def answer(self, request):
        self.requests.append(f"{request.method} {request.full_path}")
        if answer := self.before(request):
            return answer
        roll = self.random.random()
        if roll < self.failing / 2:
            return Response("<html>Down</html>", 503)
        answer = self.route(request, request.path.strip("/").split("/"))
        return Response("<html>Lost</html>", 504) if roll < self.failing else answer

    def route(self, request, path):
        if path[0] in ("keys", "token", "configuration", "register"):
            return getattr(self, f"on_{path[0]}")(request)
        if (scope := self.tokens.get(request.headers.get("Authorization"))) is None:
            return reply({}, 401)
        media = request.content_type if request.method == "POST" else request.headers["Accept"]
        if path == ["members"]:
            assert scope == f"{NRPS}scope/contextmembership.readonly"
            assert media == "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
            return self.page(request, self.members, lambda members: {"members": members})
        assert not self.query or request.args["type_id"] == "7"
        if path == ["items"] and request.method == "POST":
            assert (scope, media) == (SCOPES[0], f"{LIS}v2.lineitem+json")
            self.add_item(**json.loads(request.data))
            return reply(self.items[len(self.scores)], 201)
        if path == ["items"]:
            assert scope in SCOPES[:2] and media == f"{LIS}v2.lineitemcontainer+json"
            return self.page(request, list(self.items.values()))
        if (number := int(path[1])) not in self.items:
            return reply({}, 404)
        if path[2:] == ["results"]:
            assert (scope, media) == (SCOPES[2], f"{LIS}v2.resultcontainer+json")
            return self.results(request, number)
        if path[2:] == ["scores"]:
            assert (scope, media) == (SCOPES[3], f"{LIS}v1.score+json")
            return self.score(json.loads(request.data), number)
        assert scope in SCOPES[:2] and media == f"{LIS}v2.lineitem+json"
        return reply(self.items[number])

    def page(self, request, rows, wrap=lambda rows: rows):
        start = int(request.args.get("From", 0))
        next = f"{request.base_url}?{urlencode(request.args.to_dict() | {'From': start + PAGE})}"
        if self.kind == "moodle" and "limit" not in request.args:
            return reply(wrap(rows))
        link = f'<{request.base_url}>; rel="first"' + f',<{next}>; rel="next"' * (start + PAGE < len(rows))
        return reply(wrap(rows[start : start + PAGE]), Link=link)

    def results(self, request, number):
        rows, most = [], self.items[number]["scoreMaximum"]
        for user, points in list(self.scores[number].items()):
            if request.args.get("user_id", user) == user:
                row = {"userId": int(user) if self.kind == "moodle" and user.isdigit() else user}
                rows.append(row | ({} if points is None else {"resultScore": points, "resultMaximum": most}))
        return self.page(request, rows)

    def score(self, score, number):
        user, most = score["userId"], self.items[number]["scoreMaximum"]
        at = datetime.fromisoformat(score["timestamp"])
        assert at.tzinfo and "." in score["timestamp"] and score["activityProgress"]
        at = int(at.timestamp()) if self.kind == "moodle" else at.timestamp()
        if at <= self.times.get((number, user), 0):
            return reply({}, 409 if self.kind == "moodle" else 400)
        points = score.get("scoreGiven") if score["gradingProgress"] == "FullyGraded" else None
        points = points and points * most / score["scoreMaximum"]
        self.scores[number][user] = points and min(points, most) if self.kind == "moodle" else points
        self.times[number, user] = at
        self.accepted[number, user] += 1
        self.bodies.append(score)
        return Response("", 200)

    def on_keys(self, request):
        return reply({"keys": [self.key.as_dict(private=False)]})

    def on_token(self, request):
        form = request.form
        claims = self.read(form["client_assertion"])
        assert form["grant_type"] == "client_credentials"
        assert form["client_assertion_type"] == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
        assert (claims["iss"], claims["sub"], claims["aud"]) == ("client", "client", f"{self.url}/token")
        assert claims["iat"] <= time.time() < claims["exp"] and f"Bearer {claims['jti']}" not in self.tokens
        self.tokens[f"Bearer {claims['jti']}"] = form["scope"]
        return reply({"access_token": claims["jti"], "token_type": "Bearer", "expires_in": 3600})

    def on_configuration(self, request):
        endpoints = {"authorization": "auth", "token": "token", "registration": "register"}
        urls = {f"{name}_endpoint": f"{self.url}/{path}" for name, path in endpoints.items()}
        return reply({"issuer": self.url, "jwks_uri": f"{self.url}/keys", **urls})

    def on_register(self, request):
        self.registered = tool = request.get_json()
        assert request.headers["Authorization"] == "Bearer once"
        assert {"client_credentials", "implicit"} <= set(tool["grant_types"])
        assert (tool["response_types"], tool["application_type"]) == (["id_token"], "web")
        assert tool["token_endpoint_auth_method"] == "private_key_jwt" and tool[TOOL]["domain"]
        deployment = {"deployment_id": "7"} if self.kind == "moodle" else {}
        return reply(tool | {"client_id": "client", "application_type": ["web"], TOOL: deployment})
