"""Keeps a stand-in's plain answers, as a class asks it the same things often."""

import hashlib

_MOST_BYTES = 16 << 20


class StandInCache:
    """Replies by request. It starts afresh once it is full."""

    def __init__(self) -> None:
        self._replies: dict[tuple[str, bytes], bytes] = {}
        self._bytes = 0

    def get(self, label: str, request: bytes) -> bytes | None:
        """Returns the reply that was kept for a request, if there is one."""
        return self._replies.get((label, hashlib.sha256(request).digest()))

    def put(self, label: str, request: bytes, reply: bytes) -> None:
        """Keeps a reply, unless it or its request refers to an object that lives in a process."""
        if not label.startswith("stand-in") or b'"handle"' in request + reply:
            return
        if self._bytes > _MOST_BYTES:
            self._replies.clear()
            self._bytes = 0
        self._replies[label, hashlib.sha256(request).digest()] = reply
        self._bytes += len(reply) + 300
