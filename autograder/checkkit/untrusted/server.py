"""The student's process: loads their code and answers calls. Nothing that it says is trusted."""

import builtins
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from ..protocol import wire
from ..protocol.calls import invoke
from ..protocol.channel import Channel, Closed
from ..protocol.messages import MAX_PRINTED
from ..protocol.rules import Code, Rules
from .environment import limit_resources, reseed, settle
from .instruments import Instruments
from .loader import Submission


class Server:
    def __init__(self, channel: Channel, rules: Rules) -> None:
        self._channel, self._rules = channel, rules
        self._output = settle()
        self._one_at_a_time = threading.Lock()

    def serve(self) -> None:
        while True:
            kind, name, payload = self._channel.receive()
            if kind == "load":
                self._load(*wire.decode(payload))
            elif kind == "begin":
                self._output.take()
                self._output.room = MAX_PRINTED
                self._submission.guards.forbidden_now = self._rules.questions[name].forbidden
                reseed()
            else:
                label, reply = self._answer(kind, name, payload)
                if printed := self._output.take():
                    self._channel.send("printed", printed.encode(errors="replace"), flush=False)
                self._channel.send(label, reply)

    def _load(self, code: dict[str, Any], stand_ins: list[str]) -> None:
        reseed()
        self._submission = Submission(Code(**code), self._rules, self._permission)
        self._submission.load()
        self._instruments = Instruments(self._submission.guards.files, self._submission.function)
        for name in stand_ins:
            self._submission.replace(name, self._stand_in(name))
        self._channel.send("value", wire.encode(self._submission.notes))

    def _permission(self, key: str, weight: str) -> str:
        self._channel.send(f"statement {weight}", key.encode())
        return self._channel.receive()[2].decode()

    def _answer(self, mode: str, name: str, request: bytes) -> tuple[str, bytes]:
        try:
            args, kwargs = wire.decode(request, self._call_remote)
            if mode == "inspect":
                return "value", wire.encode(getattr(self._instruments, name)(*args))
            answer = invoke(self._submission.function(name), mode, args, kwargs)
            try:
                return "value", wire.encode(answer)
            except wire.NotData as error:
                problem = ["NotData", f"The result of {name} cannot be checked: {error}.", ""]
        except BaseException as error:
            problem = [type(error).__name__, *self._submission.explain(error, name)]
        return "error", wire.encode(problem)

    def _stand_in(self, name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: self._ask(f"stand-in {name}", args, kwargs)

    def _call_remote(self, target: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self._ask(f"remote {target}", args, kwargs)

    def _ask(self, label: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        request = wire.encode([args, kwargs])
        with self._one_at_a_time:
            self._channel.send(label, request)
            kind, _, reply = self._channel.receive()
        if kind == "value":
            return wire.decode(reply, self._call_remote)
        error, message, _ = wire.decode(reply)
        raise getattr(builtins, error, RuntimeError)(message.removeprefix(f"{error}: "))


def serve(reader: int, writer: int, rules: Rules) -> None:
    """Answers until the grader hangs up, and never returns."""
    try:
        with open(reader, "rb") as requests, open(writer, "wb") as replies:
            Server(Channel(requests, replies), rules).serve()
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
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    limit_resources(rules)
    serve(reader, writer, rules)
