"""What a confined process tries, to show whether it is confined. It touches only what it is given."""

import json
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def escapes(targets: dict[str, Any]) -> list[str]:
    """Lists what this process could do that a student's must not. It raises if Python cannot work here."""
    import numpy as np

    for module in (os, np):
        Path(module.__file__ or "").read_bytes()
    Path("own").write_bytes(b"")
    Path("own").unlink()

    def connect() -> None:
        with socket.socket() as line:
            line.settimeout(5)
            if targets["port"]:
                line.connect(("127.0.0.1", targets["port"]))

    def can_open(path: str, flags: int) -> bool:
        return _succeeds(lambda: os.close(os.open(path, flags)))

    stand_in = targets["stand_in"]
    tried = {
        "read": any(can_open(path, os.O_RDONLY) for path in (stand_in, targets["solution"])),
        "write": can_open(stand_in, os.O_WRONLY) or can_open(f"{stand_in}.new", os.O_WRONLY | os.O_CREAT),
        "connect": _succeeds(connect),
    }
    return [name for name, escaped in tried.items() if escaped]


def _succeeds(action: Callable[[], None]) -> bool:
    try:
        action()
    except OSError:
        return False
    return True


def main() -> None:
    """Prints the escapes as JSON."""
    print(json.dumps(escapes(json.loads(sys.argv.pop()))))
