"""Calls a module in this process, by the same conventions as across the boundary."""

from collections.abc import Mapping
from typing import Any

from ..protocol.calls import Call
from ..protocol.host import Host
from .session import Session


def answer_locally(namespace: Mapping[str, Any], call: Call, request: bytes, session: Session) -> bytes:
    """Answers a call whose arguments `session` has encoded as `request`."""

    def call_back(label: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        reply = session.call_back(label.removeprefix("remote "), host.encode([args, kwargs]), call)
        return host.decode(reply)

    if session.host is None or session.host.namespace is not namespace:
        classes = {name.partition(".")[0] for name in session.graded}
        session.host = Host(namespace, namespace.__getitem__, call_back, classes)
    host: Host = session.host
    return host.answer(call.mode, call.target, request)


def call_locally(namespace: Mapping[str, Any], call: Call) -> Any:
    """Makes a call on the module whose globals are `namespace`."""
    session = call.session or Session()
    request = session.encode((call.args, call.kwargs))
    return session.decode(answer_locally(namespace, call, request, session), call)
