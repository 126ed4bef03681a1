"""Loads a student's module and answers calls of its functions."""

import builtins
import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from ..protocol import wire
from ..protocol.channel import Channel
from ..protocol.handles import HELPER
from ..protocol.host import Host, NoSuchAttribute, NotAnswered, Unanswerable
from ..protocol.messages import MAX_PRINTED
from ..protocol.rules import Code, Rules
from . import stand_ins
from .deprecations import Deprecations
from .environment import reseed, settle
from .import_rules import Unusable
from .instruments import Instruments
from .loader import Submission
from .small_messages import SmallMessages


class Server:
    """Answers the trusted side's messages, one at a time."""

    def __init__(self, channel: Channel, rules: Rules) -> None:
        self._channel, self._rules = channel, rules
        self._output = settle()
        self._one_at_a_time = threading.RLock()

    def serve(self) -> None:
        """Serves until the channel closes."""
        while True:
            kind, name, payload = self._channel.receive()
            if kind == "load":
                self._load(*wire.decode(payload))
            elif kind == "begin":
                self._host.forget()
                self._output.take()
                self._output.room = MAX_PRINTED
                self._begin(name)
            else:
                self._reply(kind, name, payload)

    def _begin(self, question: str) -> None:
        self._submission.begin(question)
        self._deprecations.listen()
        reseed()

    def _load(self, code: dict[str, Any], replaced: list[str]) -> None:
        reseed()
        self._start(Submission(Code(**code), self._rules, self._permission), replaced)

    def _start(self, submission: Submission, replaced: list[str]) -> None:
        self._submission = submission
        submission.off_the_clock = self._off_the_clock
        self._deprecations = Deprecations(submission)
        submission.load()
        self._instruments = Instruments(submission.guards.files, submission.function)
        graded_classes = {name.partition(".")[0] for name in self._rules.graded}
        self._host = Host(submission.namespace, submission.function, self._call_out, graded_classes)
        self._messages = SmallMessages(self._host)
        stand_ins.install(replaced, submission, self._rules, self._send_to_peer)
        self._channel.send("value", wire.encode(submission.notes))

    def _permission(self, key: str, weight: str) -> str:
        self._channel.send(f"statement {weight}", key.encode())
        return self._channel.receive()[2].decode()

    @contextlib.contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        with self._one_at_a_time:
            self._channel.send("library start")
            try:
                yield
            finally:
                self._channel.send("library end")

    def _reply(self, mode: str, target: str, request: bytes) -> None:
        try:
            label, reply = "value", self._answer(mode, target, request)
        except BaseException as error:
            label, reply = "error", wire.encode(self._explain(error, target))
        for warning in self._deprecations.take():
            self._channel.send("deprecated", warning.encode(errors="replace"), flush=False)
        if printed := self._output.take():
            self._channel.send("printed", printed.encode(errors="replace"), flush=False)
        self._channel.send(label, reply)

    def _answer(self, mode: str, target: str, request: bytes) -> bytes:
        if mode == "inspect":
            return wire.encode(getattr(self._instruments, target)(*self._host.decode(request)[0]))
        if mode == "stand-in":
            self._host.owner = HELPER  # only the reference's own process is sent this
        if mode in ("stand-in", "peer"):
            return stand_ins.answer(target, request, self._host, self._rules)
        if mode == "get" and isinstance(value := self._host.namespace.get(target), Unusable):
            value()  # which raises the reason why its statement was skipped
        return self._host.answer(mode, target, request)

    def _explain(self, error: BaseException, target: str) -> list[str]:
        """Gives the error's nearest built-in type, a summary, and the student's own line."""
        if isinstance(error, Unanswerable):
            kinds = {NotAnswered: "NotImplementedError", NoSuchAttribute: "NoSuchAttribute"}
            return [kinds.get(type(error), "NotData"), str(error), ""]
        name = target.rpartition(".")[2]
        if name in self._rules.classes:
            name = "__init__"
        elif name.startswith("#"):
            name = "__call__"
        kind = next(base.__name__ for base in type(error).__mro__ if base.__module__ == "builtins")
        return [kind, *self._submission.explain(error, name)]

    def _call_out(self, label: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Calls what a handle stands for."""
        if label.startswith("peer"):
            return stand_ins.ask(label, args, kwargs, self._host.namespace, self._rules, self._send_to_peer)
        return self._ask(label, self._messages.encode_call(args, kwargs))

    def _send_to_peer(self, label: str, value: Any) -> Any:
        return self._ask(label, self._host.encode_for_peer(value))

    def _ask(self, label: str, request: bytes) -> Any:
        with self._one_at_a_time:
            self._channel.send(label, request)
            while (message := self._channel.receive())[0] not in ("value", "error"):
                self._reply(*message)
        if message[0] == "value":
            return self._read_answer(message[2])
        error, text, _ = wire.decode(message[2])
        raise getattr(builtins, error, RuntimeError)(text.removeprefix(f"{error}: "))

    def _read_answer(self, data: bytes) -> Any:
        return self._messages.decode_answer(data)
