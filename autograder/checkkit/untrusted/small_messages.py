"""Remembers how short calls and answers are spelt: an environment's `step` crosses thousands of times."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..protocol import wire
from ..protocol.host import Host

_WHOLE_NUMBERS = {int, np.int64}
_IMMUTABLE = {type(None), bool, int, float, str}
_SHORT = 80  # bytes
_MOST = 2000


class SmallMessages:
    """Encodes and decodes as `host` does."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._answers: dict[bytes, Any] = {}

    def encode_call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        """Spells the arguments of a call."""
        if not kwargs and _WHOLE_NUMBERS.issuperset(map(type, args)):
            return _encode_numbers(*args)
        return self._host.encode([args, kwargs])

    def decode_answer(self, data: bytes) -> Any:
        """Reads an answer. Only one that nobody can change is given out twice."""
        if len(data) > _SHORT:
            return self._host.decode(data)
        if data in self._answers:
            return self._answers[data]
        answer = self._host.decode(data)
        parts = answer if type(answer) is tuple else [answer]
        if len(self._answers) < _MOST and _IMMUTABLE.issuperset(map(type, parts)):
            self._answers[data] = answer
        return answer


@lru_cache(_MOST, typed=True)
def _encode_numbers(*numbers: Any) -> bytes:
    return wire.encode([numbers, {}])
