"""Both ends of a stand-in: the student's code calls it, and the reference answers from its own process."""

import contextlib
import copy
import dis
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..protocol import wire
from ..protocol.graphs import Graph
from ..protocol.host import Host
from ..protocol.rules import Rules
from .extra_parameters import fitted
from .loader import Submission

Send = Callable[[str, Any], Any]  # sends a label and a value to the reference's process, and waits


def install(names: list[str], submission: Submission, rules: Rules, send: Send) -> None:
    """Replaces the student's functions, methods and whole classes of those names."""
    namespace = submission.namespace

    def stand_in(name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: ask(f"stand-in {name}", args, kwargs, namespace, rules, send)

    for name in names:
        owner, _, member = name.partition(".")
        if name in rules.values:
            continue  # a short answer is the student's to give
        if owner not in rules.classes:
            submission.replace(name, fitted(stand_in(name), namespace.get(name), rules.signatures.get(name)))
        else:
            if not isinstance(namespace.get(owner), type):  # it is missing, or could not be defined
                namespace[owner] = type(owner, (), {"__module__": namespace["__name__"]})
            for method in [member] if member else rules.classes[owner]:
                own = inspect.getattr_static(namespace[owner], method, None)
                call = stand_in(f"{owner}.{method}")
                if inspect.isfunction(own):
                    call = fitted(call, own, rules.signatures.get(f"{owner}.{method}"))
                _replace_method(namespace[owner], method, call)


def ask(
    label: str,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    namespace: Mapping[str, Any],
    rules: Rules,
    send: Send,
) -> Any:
    """Makes a call in the other process. Where the assignment has classes, state goes there and back."""
    if not rules.classes:
        return send(label, [args, kwargs])
    graph = Graph(namespace, rules)
    return graph.unpack(send(label, graph.pack((args, kwargs))))


def answer(target: str, request: bytes, host: Host, rules: Rules) -> bytes:
    """Answers what the other process sent by `ask`."""
    function = host.resolve(target)
    if isinstance(function, property):
        function = function.fget
    if not rules.classes:
        args, kwargs = host.decode(request)
        try:
            result = function(*args, **kwargs)
        except (TypeError, AttributeError):  # the student's own version may take lists, where ours does not
            if not any(map(_is_list_of_numbers, [*args, *kwargs.values()])):
                raise
            result = function(*map(_as_array, args), **{k: _as_array(v) for k, v in kwargs.items()})
        return host.encode_for_peer(result)
    graph = Graph(host.namespace, rules)
    args, kwargs = graph.unpack(host.decode(request))
    graph.remember()
    return host.encode_for_peer(graph.pack(function(*args, **kwargs)))


def _is_list_of_numbers(value: Any) -> bool:
    try:
        return type(value) is list and np.asarray(value).dtype.kind in "biuf"
    except ValueError:
        return False


def _as_array(value: Any) -> Any:
    return np.asarray(value) if _is_list_of_numbers(value) else value


def _replace_method(owner: type, name: str, stand_in: Callable[..., Any]) -> None:
    own = inspect.getattr_static(owner, name, None)
    if isinstance(own, staticmethod | classmethod):
        setattr(owner, name, staticmethod(stand_in))
    elif isinstance(own, property):
        setattr(owner, name, property(stand_in))
    else:
        setattr(owner, name, _keeping_own_attributes(own, stand_in))


def _keeping_own_attributes(own: Any, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a stand-in so that the attributes which only the student's method sets are still set.

    Their other methods may rely on one, such as `self._fitted`. Their method runs on a copy to find them.
    """
    extra = set(_stored(own))
    added: set[str] = set()

    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        trial = None
        if extra:
            with contextlib.suppress(Exception):
                trial = copy.deepcopy((self, args, kwargs))
        before = dict(vars(self))
        result = stand_in(self, *args, **kwargs)
        extra.difference_update(_changed(before, vars(self), vars(trial[0]) if trial else {}))
        if trial and extra:
            with contextlib.suppress(Exception):
                own(trial[0], *trial[1], **trial[2])
            for name, value in vars(trial[0]).items():
                is_unset = before.get(name) is None or before[name] is False
                if name in extra and (is_unset or name.startswith("_") or name in added):
                    vars(self)[name] = value
                    added.add(name)
        return result

    return method


def _changed(before: dict[str, Any], after: dict[str, Any], copies: dict[str, Any]) -> list[str]:
    """Lists the attributes that were set, and the arrays and lists that were changed in place."""
    return [
        name
        for name, value in after.items()
        if name not in before or value is not before[name] or _differs(value, copies.get(name, value))
    ]


def _differs(value: Any, earlier: Any) -> bool:
    try:
        return isinstance(value, np.ndarray | list | dict) and wire.encode(value) != wire.encode(earlier)
    except wire.NotData:
        return True


def _stored(function: Any) -> list[str]:
    """Lists the attributes that a function's own code assigns."""
    steps = dis.get_instructions(function) if inspect.isfunction(function) else []
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]
