"""Calls a module in this process, by the same conventions as across the boundary."""

from collections.abc import Mapping
from typing import Any

from ..protocol import wire
from ..protocol.calls import Call, invoke


def unpack(request: bytes, remotes: list[wire.Remote]) -> Any:
    """A call's arguments and keyword arguments, as the function receives them."""

    def call_back(target: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        index, method = target.split()
        return remotes[int(index)].methods[method](*args, **kwargs)

    return wire.decode(request, call_back)


def answer_locally(
    namespace: Mapping[str, Any], call: Call, request: bytes, remotes: list[wire.Remote]
) -> bytes:
    args, kwargs = unpack(request, remotes)
    return wire.encode(invoke(namespace[call.function], call.mode, args, kwargs))


def call_locally(namespace: Mapping[str, Any], call: Call) -> Any:
    remotes: list[wire.Remote] = []
    request = wire.encode((call.args, call.kwargs), remotes)
    return wire.decode(answer_locally(namespace, call, request, remotes))
