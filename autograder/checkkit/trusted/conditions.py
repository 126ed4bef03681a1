"""The conditions on a function's arguments, which a smaller input must keep.

They come from two places. The docstring gives shapes, as in `X: (N, D)`, and comparisons, as in
`1 <= K <= D`. Prose cannot be read, so any property in `_PROPERTIES` that holds in every call that the
checks made is taken for a condition too. That errs towards shrinking too little.
"""

import operator
import re
from collections.abc import Callable, Iterator
from itertools import pairwise, permutations
from typing import Any

import numpy as np

Path = tuple[str | int, ...]  # a parameter, and then positions in the tuples that it holds
Leaves = dict[Path, Any]  # the arrays, lists of numbers and single numbers of one call
Axis = tuple[Path, int]

_SHAPE = re.compile(r"(\w+(?:(?:, | and )\w+)*): (?:\w+ )?\(([\w, ]+)\)")
_TERM = r"(?:(?:min|max|len)\([\w, ]+\)|-?\w+(?:\.\d+)?)(?: [-+] \d+)?"
_SIGN = r" ?(<=|>=|<|>|≤|≥|!=) ?"
_CHAIN = re.compile(rf"{_TERM}(?:{_SIGN}{_TERM})+")
_SIGNS = {"<": operator.lt, "<=": operator.le, "≤": operator.le, "!=": operator.ne}
_SIGNS |= {">": operator.gt, ">=": operator.ge, "≥": operator.ge}


def _symmetric(a: Any) -> bool:
    return a.ndim > 1 and a.shape[-1] == a.shape[-2] and np.allclose(a, a.swapaxes(-1, -2))


def _whole(a: Any) -> bool:
    return bool((a == a.round()).all())


_PROPERTIES: dict[str, Callable[[Any], Any]] = {
    "not negative": lambda a: a.min() >= 0,
    "positive": lambda a: a.min() > 0,
    "below 1": lambda a: a.max() < 1,
    "not zero": lambda a: a.any(),
    "ascending": lambda a: a.ndim == 1 and (np.diff(a) >= 0).all(),
    "descending": lambda a: a.ndim == 1 and (np.diff(a) <= 0).all(),
    "distinct": lambda a: len(np.unique(a)) == a.size,
    "distinct rows": lambda a: a.ndim == 2 and len({row.tobytes() for row in a}) == len(a),
    "sums to 1": lambda a: a.ndim and np.allclose(a.sum(axis=-1), 1, rtol=0, atol=1e-9),
    "adds up to 1": lambda a: a.ndim and abs(a.sum() - 1) < 1e-9,
    "centred": lambda a: a.ndim and not _whole(a) and np.allclose(a.mean(axis=0), 0),
    "unit length": lambda a: a.ndim and np.allclose((a**2).sum(axis=0), 1),
    "orthonormal": lambda a: (
        a.ndim == 2 and len(a) >= a.shape[1] and np.allclose(a.T @ a, np.eye(a.shape[1]))
    ),
    "symmetric": _symmetric,
    "semidefinite": lambda a: _symmetric(a) and np.linalg.eigvalsh(a).min() > -1e-9,
    "definite": lambda a: _symmetric(a) and np.linalg.eigvalsh(a).min() > 1e-9,
    "both classes": lambda a: set(np.unique(a)) in ({0, 1}, {-1, 1}),
}


def leaves_of(arguments: dict[str, Any]) -> Leaves:
    """Finds the numbers in a call's arguments. Whatever else they hold is never changed."""

    def search(path: Path, value: Any) -> Iterator[tuple[Path, Any]]:
        if _is_numeric(value):
            yield path, value
        elif isinstance(value, list | tuple) and len(value) <= 8:
            for position, item in enumerate(value):
                yield from search((*path, position), item)

    return {path: leaf for name, value in arguments.items() for path, leaf in search((name,), value)}


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        plain = all(_is_numeric(item) and not isinstance(item, np.ndarray) for item in value)
        return plain and len({np.shape(item) for item in value}) <= 1
    return isinstance(value, int | float | np.number | np.ndarray) and np.asarray(value).dtype.kind in "biuf"


def is_count(value: Any) -> bool:
    """Tells whether a value is a single whole number."""
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


class Conditions:
    """What holds of a function's arguments. The first of the valid `examples` is the one to be shrunk."""

    def __init__(self, docstring: str, examples: list[Leaves]) -> None:
        first = examples[0]
        ranks = {path: np.ndim(leaf) for path, leaf in first.items()}
        examples = [e for e in examples if {path: np.ndim(leaf) for path, leaf in e.items()} == ranks]
        self._named = _named_axes(docstring, first)
        self.dimensions: list[list[Axis]] = []  # axes that must keep one length between them
        self.counts: dict[Path, int] = {}  # arguments that state a dimension's length, with its number
        self._group_axes(examples)
        self._facts = set.intersection(*(set(self._facts_of(example)) for example in examples))
        chains = [re.split(_SIGN, found[0]) for found in _CHAIN.finditer(docstring)]
        stated = [(c[i], c[i + 1], c[i + 2]) for c in chains for i in range(0, len(c) - 1, 2)]
        self._comparisons = [comparison for comparison in stated if self._compares(comparison, first)]
        # Where the docstring bounds a count by a length, that is all there is to say about it.
        for left, _, right in self._comparisons:
            if (left,) in first and is_count(first[left,]) and re.match("[A-Za-z]", right):
                self._facts -= {f for f in self._facts if f[:2] in (((left,), "<"), ((left,), "!="))}

    def allow(self, leaves: Leaves) -> bool:
        """Tells whether every condition holds."""
        return all(self._compares(c, leaves) for c in self._comparisons) and self._facts.issubset(
            self._facts_of(leaves, self._facts)
        )

    def requires(self, *fact: Any) -> bool:
        """Tells whether a fact, such as `(path, "sums to 1")`, is a condition."""
        return fact in self._facts

    def length(self, dimension: int, leaves: Leaves) -> int:
        """Returns the length that the axes of one dimension share."""
        path, axis = self.dimensions[dimension][0]
        return int(np.shape(leaves[path])[axis])

    def _group_axes(self, examples: list[Leaves]) -> None:
        """Axes that are as long as each other in every example are one, unless the docstring parts them."""
        by_lengths: dict[tuple[int, ...], list[Axis]] = {}
        for path, leaf in examples[0].items():
            for axis in range(np.ndim(leaf)):
                lengths = tuple(np.shape(example[path])[axis] for example in examples)
                by_lengths.setdefault(lengths, []).append((path, axis))
        for lengths, axes in by_lengths.items():
            names = list(dict.fromkeys(self._named.get(axis, "") for axis in axes))
            counts = [
                p for p in examples[0] if all(is_count(e[p]) and e[p] == n for e, n in zip(examples, lengths))
            ]
            groups = [axes] if "" in names else [[a for a in axes if self._named[a] == n] for n in names]
            for group in groups:
                labels = {self._named.get(axis) for axis in group}
                is_record = len(set(lengths)) == 1 and any(
                    isinstance(examples[0][p], tuple) for p, _ in group
                )
                if not is_record and not any(label and label.isdigit() for label in labels):
                    for path in counts:
                        if path[0] in labels or (None in labels or len(set(lengths)) > 1):
                            self.counts[path] = len(self.dimensions)
                    self.dimensions.append(group)

    def _facts_of(self, leaves: Leaves, among: set[Any] | None = None) -> Iterator[tuple[Any, ...]]:
        arrays = {path: np.asarray(leaf, dtype=float) for path, leaf in leaves.items()}
        bounds: dict[Any, float] = {n: self.length(n, leaves) for n in range(len(self.dimensions))}
        bounds |= {path: float(a) for path, a in arrays.items() if not a.ndim}
        for path, a in arrays.items():
            for name, holds in _PROPERTIES.items():
                if (
                    (among is None or (path, name) in among)
                    and np.isfinite(a).all()
                    and (not a.size or holds(a))
                ):
                    yield path, name
            if not a.size:
                yield from ((path, sign, other) for sign in ("<", "<=", "!=") for other in bounds)
                continue
            yield path, "not empty"
            top, whole = a.max(), _whole(a)
            is_index = whole and a.min() >= 0 and np.asarray(leaves[path]).dtype.kind in "iu"
            for other, bound in bounds.items():
                if other != path and (is_index or isinstance(leaves.get(other), float)):
                    signs = ("<", "<=", "!=") if not a.ndim and other in leaves else ("<", "<=")
                    yield from ((path, sign, other) for sign in signs if _SIGNS[sign](top, bound))
                    if is_index and a.ndim and top + 1 == len(np.unique(a)) == bound:
                        yield path, "uses every index of", other
        for (one, a), (other, b) in permutations(arrays.items(), 2):
            if a.ndim == 1 and a.shape == b.shape and abs(a @ b) < 1e-9:
                yield one, "is orthogonal to", other

    def _compares(self, comparison: tuple[str, str, str], leaves: Leaves) -> bool:
        known = {name: np.shape(leaves[path])[axis] for (path, axis), name in self._named.items()}
        known |= {str(path[0]): leaf for path, leaf in leaves.items() if len(path) == 1}
        left, sign, right = comparison
        try:
            return bool(np.all(_SIGNS[sign](_value(left, known), _value(right, known))))
        except (ValueError, TypeError):
            return False


def _value(term: str, known: dict[str, Any]) -> Any:
    if shifted := re.fullmatch(r"(.+) ([-+]) (\d+)", term):
        return _value(shifted[1], known) + int(shifted[2] + shifted[3])
    if call := re.fullmatch(r"(min|max|len)\((.+)\)", term):
        values = [_value(name.strip(), known) for name in call[2].split(",")]
        return len(values[0]) if call[1] == "len" else getattr(np, call[1])(values)
    return np.asarray(known[term]) if term in known else float(term)


def _named_axes(docstring: str, leaves: Leaves) -> dict[Axis, str]:
    """The letter that the docstring gives each axis, or none at all if the letters do not fit the call."""
    named: dict[Axis, str] = {}
    for parameters, shape in _SHAPE.findall(docstring):
        letters = re.findall(r"\w+", shape)
        for parameter in re.split(", | and ", parameters):
            if (parameter,) in leaves and np.ndim(leaves[parameter,]) == len(letters):
                named |= {((parameter,), axis): letter for axis, letter in enumerate(letters)}
    lengths = sorted({(letter, np.shape(leaves[path])[axis]) for (path, axis), letter in named.items()})
    return {} if any(a[0] == b[0] for a, b in pairwise(lengths)) else named
