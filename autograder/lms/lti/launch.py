"""Starts a launch, and checks the token that comes back. The caller sees that a nonce is used only once."""

import time
from dataclasses import dataclass
from urllib.parse import parse_qs

import requests
from authlib.oidc.core import IDToken
from joserfc import jwt
from joserfc.errors import ExpiredTokenError, JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import Field

from ...errors import CourseError
from ...text import printable
from .keys import ALGORITHM
from .platform import Message, Platform, extend, fetch, understanding
from .roles import site_role

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ID = r"^[ -~]{1,255}$"
CLOCK_SKEW = 30  # seconds
_KEYS_KEPT, _KEYS_ASKED = 3600, 10  # seconds for which keys are trusted, and between fetches
_key_sets: dict[str, tuple[float, KeySet]] = {}


@dataclass(frozen=True)
class Member:
    """A person, as the LMS describes them in a launch or on its roster."""

    subject: str
    role: str  # the site's, or nothing if they have none in the course
    name: str
    email: str
    ids: list[str]  # only those that the LMS vouches for


class Person(Message):
    """The claims about a person that a launch and a roster share."""

    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None
    email_verified: object = False

    def member(self, subject: str, roles: list[str], sourced_id: str | None) -> Member:
        """Returns who this is. Canvas sends the name of a variable that it has no value for."""
        name = printable(self.name or f"{self.given_name or ''} {self.family_name or ''}")[:200]
        email, id = printable(self.email or "")[:254], printable(sourced_id or "")[:254]
        ids = ["" if id.startswith("$") else id, email if self.email_verified is True else ""]
        return Member(subject, site_role(roles), name, email, list(dict.fromkeys(filter(None, ids))))


class _Context(Message):
    id: str = Field(pattern=ID)
    title: str | None = None


class _Lis(Message):
    person_sourcedid: str | None = None


class _Product(Message):
    product_family_code: str | None = None


class _Grades(Message):
    scope: list[str] = []
    lineitems: str | None = None
    lineitem: str | None = None


class _Roster(Message):
    context_memberships_url: str = ""


class DeepLinking(Message):
    """Where, and in what form, the LMS wants the assignments that are chosen."""

    deep_link_return_url: str
    accept_types: list[str] = []
    accept_multiple: bool = False
    accept_lineitem: bool = True
    data: object = None


class Launch(Person):
    """The claims of a launch."""

    sub: str = Field(pattern=ID)
    version: str = Field(validation_alias=f"{CLAIM}version", pattern=r"^1\.3\.0$")
    message_type: str = Field(
        validation_alias=f"{CLAIM}message_type", pattern="^Lti(ResourceLink|DeepLinking)Request$"
    )
    deployment_id: str = Field(validation_alias=f"{CLAIM}deployment_id", pattern=ID)
    context: _Context = Field(validation_alias=f"{CLAIM}context")
    roles: list[str] = Field(validation_alias=f"{CLAIM}roles")
    target: str | None = Field(default=None, validation_alias=f"{CLAIM}target_link_uri")
    custom: object = Field(
        default=None, validation_alias=f"{CLAIM}custom"
    )  # PHP writes an empty mapping as a list
    lis: _Lis = Field(default=_Lis(), validation_alias=f"{CLAIM}lis")
    product: _Product = Field(default=_Product(), validation_alias=f"{CLAIM}tool_platform")
    grades: _Grades = Field(
        default=_Grades(), validation_alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )
    roster: _Roster = Field(
        _Roster(), validation_alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )
    deep_linking: DeepLinking | None = Field(
        default=None, validation_alias=f"{DEEP_LINKING}deep_linking_settings"
    )

    @property
    def who(self) -> Member:
        """The person who clicked."""
        return self.member(self.sub, self.roles, self.lis.person_sourcedid)

    @property
    def assignment(self) -> str:
        """The id of the assignment that the link is for, or nothing."""
        custom = self.custom.get("assignment") if isinstance(self.custom, dict) else ""
        return str(custom or parse_qs((self.target or "").partition("?")[2]).get("assignment", [""])[0])


def login_url(platform: Platform, hints: dict[str, str], launch_url: str, state: str, nonce: str) -> str:
    """Returns where to send a browser, so that the LMS posts a launch to `launch_url`."""
    fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
    own = {"client_id": platform.client_id, "redirect_uri": launch_url, "state": state, "nonce": nonce}
    passed_on = {name: hints[name] for name in ("login_hint", "lti_message_hint") if name in hints}
    return extend(platform.auth_url, **fixed, **own, **passed_on)


def read_launch(platform: Platform, token: str, nonce: str) -> Launch:
    """Returns a launch that this platform signed for this client and nonce, or raises `CourseError`."""
    signed = _verified(platform, token)
    expected = {"client_id": platform.client_id, "nonce": nonce}
    try:
        IDToken(signed.claims, signed.header, {"iss": {"values": [platform.issuer]}}, expected).validate(
            leeway=CLOCK_SKEW
        )
    except ExpiredTokenError:
        raise CourseError("This launch has expired, or the site's clock is wrong.") from None
    except JoseError as error:
        raise CourseError(f"This launch is not meant for this site now. {error.description}.") from None
    with understanding("a launch"):
        launch = Launch.model_validate(signed.claims)
    if platform.deployment_id not in ("", launch.deployment_id):
        raise CourseError("This launch is from a deployment that is not registered here.")
    if (launch.message_type == "LtiDeepLinkingRequest") != bool(launch.deep_linking):
        raise CourseError("This launch's type and its deep-linking settings do not agree.")
    return launch


def _verified(platform: Platform, token: str) -> jwt.Token:
    """Checks the signature. After a failure it tries fresh keys, as the LMS may have rotated them."""
    registry = JWSRegistry(algorithms=[ALGORITHM], strict_check_header=False)
    for oldest in (_KEYS_KEPT, _KEYS_ASKED):
        try:
            return jwt.decode(token, _keys_of(platform.jwks_url, oldest), registry=registry)
        except (JoseError, ValueError):
            continue
    raise CourseError("This launch is not signed with one of the LMS's keys.")


def _keys_of(url: str, oldest: float) -> KeySet:
    if url not in _key_sets or time.monotonic() - _key_sets[url][0] >= oldest:
        with requests.Session() as session:
            data = fetch(session, "GET", url).data
        try:
            _key_sets[url] = time.monotonic(), KeySet.import_key_set(data)
        except (JoseError, ValueError, KeyError, TypeError):
            raise CourseError(f"{url} does not hold the LMS's keys.") from None
    return _key_sets[url][1]
