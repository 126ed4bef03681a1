"""The OpenID Connect provider that the environment names."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...errors import CourseError
from ...lms.lti.platform import TIME_LIMITS, origin

_PREFIX = "MLCOURSE_OIDC_"
_PASSWORDS = "MLCOURSE_PASSWORDS"


@dataclass
class Provider:
    """A site's settings for single sign-on."""

    issuer: str
    client_id: str
    secret: str = field(repr=False)
    claim: str  # the one whose value the roster has
    scopes: str
    is_only_way: bool  # whether passwords are switched off

    @cached_property
    def client(self) -> Any:
        """Authlib's client, which asks the provider for its addresses and keys when they are first needed."""
        from authlib.integrations.django_client import OAuth

        return OAuth().register(
            "sso",
            client_id=self.client_id,
            client_secret=self.secret or None,
            server_metadata_url=f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": self.scopes,
                "code_challenge_method": "S256",
                "default_timeout": TIME_LIMITS,
            },
            issuer=self.issuer,
        )


def provider_from_environment() -> Provider | None:
    """Reads the settings, and takes the secret out of the environment that graders inherit."""
    issuer, client_id = (os.environ.get(_PREFIX + name, "").strip() for name in ("ISSUER", "CLIENT_ID"))
    secret, passwords = os.environ.pop(f"{_PREFIX}CLIENT_SECRET", ""), os.environ.get(_PASSWORDS) or "on"
    if passwords not in ("on", "off"):
        raise CourseError(f"{_PASSWORDS} is either on or off.")
    if not (issuer or client_id or secret or passwords == "off"):
        return None
    if not (issuer and client_id):
        raise CourseError(
            f"Single sign-on, and {_PASSWORDS}=off, need {_PREFIX}ISSUER and {_PREFIX}CLIENT_ID."
        )
    origin(issuer)
    claim = os.environ.get(f"{_PREFIX}CLAIM") or "email"
    scopes = dict.fromkeys(["openid", *(os.environ.get(f"{_PREFIX}SCOPES") or "email profile").split()])
    return Provider(issuer, client_id, secret, claim, " ".join(scopes), passwords == "off")
