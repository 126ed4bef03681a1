"""The student's process: loads their code and answers calls. Nothing that it says is trusted."""

import json
import os
import sys
import threading
import time

from ..protocol.channel import Channel, Closed
from ..protocol.rules import Rules
from .environment import limit_resources
from .libraries import load_libraries
from .module_server import Server
from .notebook_server import NotebookServer


def serve(reader: int, writer: int, rules: Rules) -> None:
    """Answers until the grader hangs up, and never returns."""
    try:
        with open(reader, "rb") as requests, open(writer, "wb") as replies:
            (NotebookServer if rules.notebook else Server)(Channel(requests, replies), rules).serve()
    except Closed:
        os._exit(0)
    finally:
        os._exit(70)


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def main() -> None:
    """Starts a host whose standard input and output are the channel."""
    rules = Rules.from_dict(json.loads(sys.argv.pop()))
    reader, writer = os.dup(0), os.dup(1)
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    if sys.platform != "win32":  # where getppid never changes, and the trusted side uses a job object
        threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    load_libraries(rules.libraries)
    limit_resources(rules)
    serve(reader, writer, rules)
