"""Makes a failing input smaller and rounder, one step at a time, for as long as it fails."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..protocol.calls import Call
from .conditions import Conditions, Leaves, Path, is_count, leaves_of
from .steps import Step

_ATTEMPTS = 200  # smaller inputs that are considered
_MAX_LEAVES = 16


def shrink(
    call: Call, others: list[Call], parameters: list[str], docstring: str, fails: Callable[[Call], bool]
) -> Call:
    """Returns the smallest call found that `fails`, or `call` itself. `others` are more valid calls."""
    names = [*parameters, *map(str, range(len(parameters), len(call.args)))]
    examples = [leaves_of(dict(zip(names, c.args)) | c.kwargs) for c in (call, *others)]
    if not 0 < len(examples[0]) <= _MAX_LEAVES:
        return call

    def as_call(leaves: Leaves) -> Call:
        args = tuple(_rebuilt(value, (name,), leaves) for name, value in zip(names, call.args))
        return replace(call, args=args, kwargs={n: _rebuilt(v, (n,), leaves) for n, v in call.kwargs.items()})

    with np.errstate(all="ignore"):
        conditions = Conditions(docstring, examples)
        best, attempts = examples[0], _ATTEMPTS
        steps: list[Callable[[Leaves], Iterator[Leaves]]] = [
            *(_cutter(conditions, dimension) for dimension in range(len(conditions.dimensions))),
            *(_simplifier(conditions, path) for path in best),
        ]
        position = idle = 0
        while idle < len(steps) and attempts > 0:
            for smaller in steps[position](best):
                attempts -= 1
                if attempts >= 0 and conditions.allow(smaller) and fails(as_call(smaller)):
                    best, idle = smaller, 0
                    break
            else:
                position, idle = (position + 1) % len(steps), idle + 1
    return call if best is examples[0] else as_call(best)


def shrink_steps(steps: Sequence[Step], fails: Callable[[Sequence[Step]], bool]) -> list[Step]:
    """Drops the steps that a failure does not need, and then shrinks the arguments of all the rest as one."""
    kept = list(steps)
    for index in reversed(range(min(len(kept) - 1, _ATTEMPTS))):
        if fails(fewer := kept[:index] + kept[index + 1 :]):
            kept = fewer

    def spread(joined: Call) -> list[Step]:
        args = iter(joined.args)
        return [replace(s, call=replace(s.call, args=tuple(next(args) for _ in s.call.args))) for s in kept]

    whole = Call("", tuple(argument for step in kept for argument in step.call.args))
    small = shrink(whole, [], [], "", lambda joined: fails(spread(joined)))
    return kept if small is whole else spread(small)


def _cutter(conditions: Conditions, dimension: int) -> Callable[[Leaves], Iterator[Leaves]]:
    """Shortens one dimension: to a few entries, then by halves, quarters and single entries."""

    def cuts(leaves: Leaves) -> Iterator[Leaves]:
        length = conditions.length(dimension, leaves)
        choices = [tuple(range(few)) for few in range(min(length, 4))]
        for parts in (2, 4, 8):
            width = max(1, length // parts)
            starts = range(0, length, width)
            choices += [
                tuple(i for i in range(length) if not at <= i < at + width) for at in reversed(starts)
            ]
        for keep in dict.fromkeys(choices):
            yield _keeping(list(keep), leaves, conditions, dimension)

    return cuts


def _keeping(keep: list[int], leaves: Leaves, conditions: Conditions, dimension: int) -> Leaves:
    cut = dict(leaves)
    for path, axis in conditions.dimensions[dimension]:
        cut[path] = _take(cut[path], keep, axis)
        if isinstance(cut[path], np.ndarray) and cut[path].dtype.kind == "f":
            if conditions.requires(path, "sums to 1"):
                cut[path] = cut[path] / cut[path].sum(axis=-1, keepdims=True)
            elif conditions.requires(path, "adds up to 1"):
                cut[path] = cut[path] / cut[path].sum()
    for path, leaf in leaves.items():
        if conditions.counts.get(path) == dimension:
            cut[path] = len(keep)
        elif is_count(leaf) and conditions.requires(path, "<=", dimension):
            cut[path] = min(leaf, len(keep) - conditions.requires(path, "<", dimension))
    return cut


def _simplifier(conditions: Conditions, path: Path) -> Callable[[Leaves], Iterator[Leaves]]:
    """Lowers a count, renumbers indices from 0 or 1, or rounds an array."""

    def simpler(leaves: Leaves) -> Iterator[Leaves]:
        leaf = leaves[path]
        options: list[Any] = []
        if is_count(leaf) and path not in conditions.counts:
            options = sorted({n for n in (0, 1, 2, leaf // 2, leaf - 1) if 0 <= n < leaf})
        elif isinstance(leaf, np.ndarray) and leaf.dtype.kind == "i" and leaf.min(initial=0) >= 0:
            ranks = np.unique(leaf, return_inverse=True)[1].reshape(leaf.shape).astype(leaf.dtype)
            options = [ranks, ranks + 1]
        elif isinstance(leaf, float) or (isinstance(leaf, np.ndarray) and leaf.dtype.kind == "f"):
            options = [_rounded(leaf, digits, conditions.requires(path, "sums to 1")) for digits in range(3)]
        for option in options:
            if np.allclose(option, leaf, rtol=1e-12, atol=0, equal_nan=True):
                return
            yield leaves | {path: option}

    return simpler


def _rounded(leaf: Any, digits: int, sums_to_one: bool) -> Any:
    rounded = np.round(leaf, digits) + 0.0
    if sums_to_one and np.ndim(leaf) and np.size(leaf):
        rounded[..., -1] = np.round(1 - rounded[..., :-1].sum(axis=-1), digits)
    return float(rounded) if isinstance(leaf, float) else rounded


def _take(value: Any, keep: list[int], axis: int) -> Any:
    if isinstance(value, np.ndarray):
        return value.take(np.array(keep, dtype=int), axis)
    items = [_take(item, keep, axis - 1) for item in value] if axis else [value[i] for i in keep]
    return tuple(items) if isinstance(value, tuple) else items


def _rebuilt(value: Any, path: Path, leaves: Leaves) -> Any:
    if path in leaves:
        return leaves[path]
    if type(value) in (list, tuple):
        return type(value)(_rebuilt(item, (*path, i), leaves) for i, item in enumerate(value))
    return value
