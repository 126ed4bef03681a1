"""Describes assignments to an LMS: as links with their points and dates, and as grade columns."""

import secrets
from datetime import UTC, datetime
from typing import Any

from ...course import Assignment
from .keys import Key, sign
from .launch import CLAIM, DEEP_LINKING, DeepLinking
from .platform import Platform, extend


def resource_id(column: str) -> str:
    """Returns what marks an assignment's column in the LMS or, for nothing, the total's."""
    return f"mlcourse-assignment-{column}" if column else "mlcourse-total"


def line_item(column: str, title: str, points: float) -> dict[str, Any]:
    """Describes a grade column. Open edX takes only whole points and short labels."""
    maximum = int(points) if points == int(points) else points
    return {"label": title[:100], "scoreMaximum": maximum, "resourceId": resource_id(column)}


def deep_link_response(
    platform: Platform, key: Key, deployment_id: str, request: DeepLinking, chosen: list[Assignment], url: str
) -> str:
    """Returns the token that adds links to the `chosen`, each of which launches at `url`."""
    claims = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": secrets.token_urlsafe(16),
        f"{CLAIM}deployment_id": deployment_id,
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": "1.3.0",
        f"{DEEP_LINKING}content_items": [_link(one, url, request.accept_lineitem) for one in chosen],
    }
    return sign(key, claims | ({} if request.data is None else {f"{DEEP_LINKING}data": request.data}))


def _link(assignment: Assignment, url: str, with_column: bool) -> dict[str, Any]:
    link: dict[str, Any] = {
        "type": "ltiResourceLink",
        "title": assignment.config.title,
        "url": extend(url, assignment=assignment.id),
        "custom": {"assignment": assignment.id},
        "window": {"targetName": "_blank"},
    }
    if with_column and assignment.max_score:
        link["lineItem"] = line_item(assignment.id, assignment.config.title, assignment.max_score)
    if assignment.opens:
        link["available"] = {"startDateTime": _time(assignment.opens)}
    if assignment.due:
        link["submission"] = {"endDateTime": _time(assignment.due)}
    return link


def _time(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds")
