"""Labelled, size-capped messages over a pair of pipes."""

import contextlib
import struct
from typing import IO

from .wire import MAX_BYTES

_SIZES = struct.Struct("<HI")


class Closed(Exception):
    """The other side ended, or sent something that is not a message."""


class Channel:
    """Carries messages both ways, and raises `Closed` when it no longer can."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader, self._writer = reader, writer

    def send(self, label: str, payload: bytes = b"", flush: bool = True) -> None:
        """Writes one message. Without `flush` it waits to go with the next."""
        name = label.encode()
        try:
            self._writer.write(_SIZES.pack(len(name), len(payload)) + name + payload)
            if flush:
                self._writer.flush()
        except OSError:
            raise Closed from None

    def receive(self) -> tuple[str, str, bytes]:
        """The label's first word, the rest of the label, and the payload."""
        label_size, size = _SIZES.unpack(self._read(_SIZES.size))
        if label_size > 1000 or size > MAX_BYTES + 4:
            raise Closed
        kind, _, rest = self._read(label_size).decode(errors="replace").partition(" ")
        return kind, rest, self._read(size)

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise Closed
        return data

    def close(self) -> None:
        """Closes both pipes, whether or not the other side is still there."""
        for pipe in (self._writer, self._reader):
            with contextlib.suppress(OSError):
                pipe.close()
