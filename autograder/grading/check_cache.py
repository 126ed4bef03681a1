"""Does a check's own work once for the class, and not once for each student.

With one seed, a check is a function of the answers that it gets. So its requests are kept in a tree,
whose branches are the answers seen so far and whose leaves are outcomes. The next student is sent the
kept requests, one at a time, and their code runs on every one. While their answers are byte for byte
those of a branch, the check has nothing new to compute. At the first new answer the check starts,
catches up on what has been said, and goes on live.

A request is sent only after the answers that led to it, so no student is shown another's answer.
"""

import hashlib
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..checkkit.authoring.display import tidy
from ..checkkit.failure import Failure
from ..checkkit.protocol.calls import Call
from ..checkkit.trusted.outcome import Outcome
from ..checkkit.trusted.runner import Check
from ..checkkit.trusted.session import Session
from ..checkkit.trusted.student_process import StudentProcess

_MOST_FOR_A_CHECK = 24
_MOST_BYTES = 48 << 20
_BYTES_FOR_A_TURN = 500
_CALLBACK = "remote"


class _Reply(NamedTuple):
    """A message from the student's side: an answer, an error, or a call of something that the check lent."""

    kind: str
    target: str
    payload: bytes

    @property
    def key(self) -> tuple[str, str, bytes]:
        short = len(self.payload) < 32  # and so never equal to a digest
        return self.kind, self.target, self.payload if short else hashlib.sha256(self.payload).digest()


@dataclass(slots=True)
class _Turn:
    """What a check says next: a request, or with no `label` the reply to a callback."""

    label: str
    payload: bytes
    function: str = ""
    lends: bool = True  # whether the student's code has anything to call back
    branches: dict[tuple[str, str, bytes], "_Turn | Outcome"] = field(default_factory=dict)


class _LeftTheTree(BaseException):
    """Ends a replay at a callback that is new. The student's process is left waiting for the reply."""


class _Nondeterministic(BaseException):
    """The check did not repeat itself, as when it draws from a generator that has no seed."""


class CheckCache:
    """The trees of all checks, up to a fixed size."""

    def __init__(self) -> None:
        self._roots: dict[tuple[str, str], _Turn] = {}
        self._counts = Counter[tuple[str, str]]()
        self._unsteady: set[str] = set()
        self._payloads: dict[bytes, bytes] = {}
        self._room = _MOST_BYTES

    def run(self, check: Check, seed: str, process: StudentProcess, live: Callable[[], Outcome]) -> Outcome:
        """Gives the outcome that `live` would, which runs the check on `process`. The check has begun."""
        if check.name in self._unsteady:
            return live()
        key, conversation = (seed, check.name), _Conversation(process)
        if key in self._roots and (known := conversation.follow(self._roots[key])):
            return replace(known, printed=tidy(process.printed)) if known.call else known
        process.relay = conversation.relay
        try:
            outcome = live()
        finally:
            process.relay = None
        if conversation.unsteady or conversation.backlog:
            self._unsteady.add(check.name)
            process.begin_again()
            return live()
        is_whole = conversation.is_plain and process.is_running and outcome.status != "error"
        if is_whole and conversation.log and self._counts[key] < _MOST_FOR_A_CHECK and self._room > 0:
            self._keep(key, conversation.log, outcome)
        return outcome

    def _keep(self, key: tuple[str, str], log: list[tuple[_Turn, _Reply]], outcome: Outcome) -> None:
        self._counts[key] += 1
        self._room -= len(outcome.picture)
        for turn, _ in log:
            if turn.payload not in self._payloads:
                self._room -= len(turn.payload)
            turn.payload = self._payloads.setdefault(turn.payload, turn.payload)
            self._room -= _BYTES_FOR_A_TURN
        place: _Turn | Outcome = self._roots.setdefault(key, log[0][0])
        following: list[_Turn | Outcome] = [turn for turn, _ in log[1:]]
        for (turn, heard), after in zip(log, [*following, outcome]):
            if isinstance(place, Outcome) or (place.label, place.payload) != (turn.label, turn.payload):
                self._unsteady.add(key[1])
                return
            place = place.branches.setdefault(heard.key, after)


class _Conversation:
    """One check with one student: first replayed from the tree, and then if need be run live."""

    def __init__(self, process: StudentProcess) -> None:
        self._process = process
        self._turn = _Turn("", b"")  # the last thing said to the student
        self._session: Session | None = None  # the check's, while a live request is under way
        self.backlog: deque[tuple[_Turn, _Reply | Failure]] = deque()  # what the check has yet to hear
        self.log: list[tuple[_Turn, _Reply]] = []
        self.is_plain = True  # no limit was hit, no callback failed and no call was nested
        self.unsteady = False

    def follow(self, root: _Turn) -> Outcome | None:
        """Sends the kept requests for as long as the answers are known. Returns the leaf, if reached."""
        place: _Turn | Outcome | None = root
        while isinstance(place, _Turn):
            if place.lends and self._process.has_stand_ins:
                return None  # a stand-in could call back, and cannot be left waiting
            self._turn = place
            call = Call(place.function, ())
            try:
                kind, reply = self._process.exchange(place.label, place.payload, call, self._reply_from_tree)
            except Failure as failure:
                self.backlog.append((self._turn, failure))
                return None
            except _LeftTheTree:
                return None
            place = self._branch(_Reply(kind, "", reply))
        return place

    def _branch(self, heard: _Reply) -> _Turn | Outcome | None:
        self.backlog.append((self._turn, heard))
        return self._turn.branches.get(heard.key)

    def _reply_from_tree(self, target: str, payload: bytes, call: Call) -> bytes:
        if not self._turn.lends:
            raise IndexError("there is nothing to call back")
        if not isinstance(turn := self._branch(_Reply(_CALLBACK, target, payload)), _Turn):
            raise _LeftTheTree
        self._turn = turn
        return turn.payload

    def relay(self, label: str, request: bytes, call: Call, session: Session) -> tuple[str, bytes]:
        """Answers one of the live check's requests: from the backlog while that lasts, then by asking."""
        if self._session:
            self.is_plain = False
            return self._process.exchange(label, request, call, session.call_back)
        self._turn = _Turn(label, request, call.function, lends=bool(session.lent))
        self._session = session
        try:
            heard = self._catch_up(call)
            if heard is None or heard.kind == _CALLBACK:
                kind, reply = self._process.exchange(label, request, call, self._reply_live, received=heard)
                heard = _Reply(kind, "", reply)
        except Failure:
            self.is_plain = False
            raise
        finally:
            self._session = None
        self.log.append((self._turn, heard))
        return heard.kind, heard.payload

    def _catch_up(self, call: Call) -> _Reply | None:
        """Returns the request's answer, or the callback that is still waiting, or None if it is unsent."""
        while self.backlog:
            sent, heard = self.backlog.popleft()
            if (sent.label, sent.payload) != (self._turn.label, self._turn.payload):
                self.unsteady = True
                raise _Nondeterministic
            if isinstance(heard, Failure):
                raise heard
            if heard.kind != _CALLBACK or not self.backlog:
                return heard
            self._reply_live(heard.target, heard.payload, call)
        return None

    def _reply_live(self, target: str, payload: bytes, call: Call) -> bytes:
        assert self._session
        self.log.append((self._turn, _Reply(_CALLBACK, target, payload)))
        try:
            self._turn = _Turn("", self._session.call_back(target, payload, call))
        except Exception:
            self.is_plain = False
            raise
        return self._turn.payload
