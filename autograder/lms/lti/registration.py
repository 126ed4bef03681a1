"""Dynamic registration: reads an LMS's settings, and gives it the site's."""

from typing import Any
from urllib.parse import urlsplit

import requests
from pydantic import Field

from ...errors import CourseError
from .client import SCOPES
from .platform import Message, Platform, fetch, origin, understanding

_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
SELECT = "select=1"  # the query by which a login says that it is for deep linking


class _Configuration(Message):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None
    scopes_supported: list[str] = list(SCOPES)


class _Deployment(Message):
    deployment_id: str | None = None


class _Registered(Message):
    client_id: str
    tool: _Deployment = Field(default=_Deployment(), validation_alias=_TOOL)


def register(configuration_url: str, token: str, site: str, name: str) -> Platform:
    """Registers the site with the LMS whose OpenID configuration is at that address."""
    with requests.Session() as session, understanding("its settings"):
        session.headers["Accept"] = "application/json"
        if token:
            session.headers["Authorization"] = f"Bearer {token}"
        lms = _Configuration.model_validate(fetch(session, "GET", configuration_url).data)
        if origin(lms.issuer) != origin(configuration_url):
            raise CourseError(
                f"The settings at {origin(configuration_url)} name another issuer. Register the LMS by hand."
            )
        tool = _tool(site, name, [scope for scope in SCOPES if scope in lms.scopes_supported])
        given = _Registered.model_validate(fetch(session, "POST", lms.registration_endpoint, json=tool).data)
    return Platform(
        issuer=lms.issuer,
        client_id=given.client_id,
        auth_url=lms.authorization_endpoint,
        token_url=lms.token_endpoint,
        jwks_url=lms.jwks_uri,
        deployment_id=given.tool.deployment_id or "",
        audience=lms.authorization_server or "",
    )


def _tool(site: str, name: str, scopes: list[str]) -> dict[str, Any]:
    launch, canvas = f"{site}/lti/launch", "https://canvas.instructure.com/lti/"
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": name,
        "initiate_login_uri": f"{site}/lti/login",
        "redirect_uris": [launch],
        "jwks_uri": f"{site}/lti/jwks",
        "scope": " ".join(scopes),
        _TOOL: {
            "domain": urlsplit(site).netloc,
            "target_link_uri": launch,
            "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
            "messages": [
                {
                    "type": "LtiDeepLinkingRequest",
                    "target_link_uri": f"{launch}?{SELECT}",
                    "placements": ["ContentArea", f"{canvas}assignment_selection"],
                }
            ],
        },
    }
