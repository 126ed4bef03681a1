"""The site's signing keys, as JSON Web Keys."""

import secrets
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from joserfc import jwt
from joserfc.jwk import RSAKey

ALGORITHM = "RS256"
_LIFETIME, _BACKDATED = 300, 5  # seconds. Some platforms refuse a token from a clock that is ahead
Key = dict[str, Any]


def new_key() -> Key:
    """Makes a private key."""
    key = RSAKey.generate_key(2048, {"alg": ALGORITHM, "use": "sig"}, auto_kid=True)
    return dict(key.as_dict(private=True))


def public_set(keys: Iterable[Key]) -> dict[str, list[Key]]:
    """Returns the public halves, as /lti/jwks serves them."""
    return {"keys": [dict(_loaded(tuple(key.items())).as_dict(private=False)) for key in keys]}


def sign(key: Key, claims: dict[str, Any]) -> str:
    """Returns a token that is good for a few minutes."""
    now = int(time.time())
    own = {"iat": now - _BACKDATED, "exp": now + _LIFETIME, "jti": secrets.token_urlsafe(16)}
    return jwt.encode({"alg": ALGORITHM, "kid": key["kid"]}, own | claims, _loaded(tuple(key.items())))


@lru_cache(8)
def _loaded(items: tuple[tuple[str, Any], ...]) -> RSAKey:
    """Imports a key once, as checking its primes is slow."""
    return RSAKey.import_key(dict(items))
