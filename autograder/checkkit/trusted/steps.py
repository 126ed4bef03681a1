"""A check's calls apart from the check, so that they can be shown, shrunk, and made again on any code."""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..failure import Failure
from ..protocol import wire
from ..protocol.calls import Call
from ..protocol.handles import CHECK, MODULE, Remote
from .call_log import NO_ANSWER, LoggedCall
from .session import Function, HeldObject, Session

Path = tuple[Any, ...]  # indices and keys into an answer


@dataclass(frozen=True)
class Held:
    """Stands for an object that an earlier step gave, or for a function or method of the module."""

    target: str  # as on `Call`: "#index", "#index.name" or a name


@dataclass(frozen=True, eq=False)
class Lent:
    """Stands for a function or object of the check's."""

    remote: Remote
    unused: Remote | None  # a copy from before it was lent, if one was taken
    replies: list[tuple[str, Any]]  # each method that was called, with what it gave or raised

    def __deepcopy__(self, memo: dict[int, Any]) -> "Lent":
        return self


class Seeded(np.random.Generator):
    """A generator that is always sent as `seed`, where another is sent as a new draw each time."""

    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))
        self.seed = seed

    def integers(self, *args: Any, **kwargs: Any) -> Any:
        """Gives the seed, in place of the draw that sending makes."""
        return self.seed

    def __deepcopy__(self, memo: dict[int, Any]) -> "Seeded":
        return self


@dataclass(frozen=True)
class Step:
    """A call with its arguments as they arrived, and its answer or `NO_ANSWER`."""

    call: Call
    answer: Any = NO_ANSWER
    gives: dict[int, tuple[Path, str]] = field(default_factory=dict)  # objects, with their place and class


def detach(calls: Sequence[LoggedCall], session: Session) -> list[Step]:
    """Turns logged calls into steps."""

    def borrow(spec: list[Any]) -> Held | Lent:
        if spec[0] != CHECK:
            return Held(f"#{spec[1]}" if spec[0] == MODULE else spec[1])
        replies = [
            (method, reply if isinstance(reply, Exception) else read(reply))
            for logged in calls
            for index, method, reply in logged.replies
            if index == spec[1]
        ]
        return Lent(session.lent[spec[1]], (session.copies or {}).get(spec[1]), replies)

    def read(data: bytes) -> Any:
        return replaced(wire.decode(data, borrow, {}, generators=True), _with_its_seed)

    steps = []
    for logged in calls:
        call, answer = logged.call, logged.answer
        args, kwargs = read(logged.request) if logged.request else (call.args, call.kwargs)
        if call.mode in ("watch", "steps", "plot") and type(answer) is list and answer:
            answer = answer[0]
        gives = {held._index: (path, held._classes[0]) for path, held in _objects(answer) if logged.objects}
        steps.append(Step(Call(call.function, tuple(args), kwargs, call.mode, call.member), answer, gives))
    return steps


def _with_its_seed(value: Any) -> Any:
    if isinstance(value, np.random.Generator):
        return Seeded(value.bit_generator.seed_seq.entropy)  # type: ignore[attr-defined]
    return value


def _objects(answer: Any, path: Path = ()) -> Iterator[tuple[Path, HeldObject]]:
    if isinstance(answer, HeldObject):
        yield path, answer
    elif isinstance(answer, list | tuple | dict) and len(path) < 3:
        for key, item in dict.items(answer) if isinstance(answer, dict) else enumerate(answer[:100]):
            yield from _objects(item, (*path, key))


def replaced(value: Any, change: Callable[[Any], Any]) -> Any:
    """Returns `value` with `change` applied to each thing in its lists, tuples and dicts."""
    if type(value) in (list, tuple):
        return type(value)([replaced(item, change) for item in value])
    if type(value) is dict:
        return {key: replaced(item, change) for key, item in value.items()}
    return change(value)


def contents(value: Any, kind: type[Any]) -> list[Any]:
    """Lists the things of one type that `value` holds."""
    found: list[Any] = []
    replaced(value, lambda item: isinstance(item, kind) and found.append(item))  # type: ignore[func-returns-value]
    return found


def passes_a_generator(steps: Sequence[Step]) -> bool:
    """Tells whether any step has a random generator among its arguments."""
    return bool(contents([[step.call.args, step.call.kwargs] for step in steps], Seeded))


def can_replay(steps: Sequence[Step]) -> bool:
    """Tells whether steps can be made again, which takes a copy of all that was lent."""
    lent = contents([[step.call.args, step.call.kwargs] for step in steps], Lent)
    return all(item.unused for item in lent) and all(
        step.call.mode not in ("steps", "plot") for step in steps
    )


@dataclass(frozen=True)
class Replay:
    """How steps went when they were made again. They stop at the first that raises."""

    answers: list[Any]
    failure: Failure | None
    session: Session

    @property
    def steps(self) -> list[Step]:
        """The steps as they went this time."""
        return detach(self.session.log.calls, self.session)


def replay(steps: Sequence[Step], make: Callable[[Call], Any]) -> Replay:
    """Makes the steps' calls through `make`, with new objects in the place of the old."""
    session = Session(make)
    objects: dict[str, HeldObject] = {}
    answers = []

    def target(old: str) -> str:
        owner, dot, member = old.partition(".")
        if owner.startswith("#") and owner not in objects:
            raise Failure("An earlier call gave no such object.")
        return f"#{objects[owner]._index}{dot}{member}" if owner in objects else old

    def live(value: Any) -> Any:
        if isinstance(value, Held):
            return objects.get(value.target, Function(target(value.target), session))
        return copy.deepcopy(value.unused) if isinstance(value, Lent) else value

    try:
        for step in steps:
            args, kwargs = replaced((step.call.args, step.call.kwargs), live)
            answer = session.make(
                replace(step.call, args=args, kwargs=kwargs, member=target(step.call.member))
            )
            answers.append(answer)
            if step.gives:
                given = dict(_objects(answer[0] if step.call.mode == "watch" else answer))
                objects |= {f"#{i}": given[path] for i, (path, _) in step.gives.items() if path in given}
    except Failure as failure:
        return Replay(answers, failure, session)
    return Replay(answers, None, session)
