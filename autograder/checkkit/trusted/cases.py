"""Expands `pytest.mark.parametrize` into cases, with no pytest session."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np


@dataclass(frozen=True)
class ParameterSet:
    """One set of arguments for a check. `label` is empty when the check is not parametrized."""

    label: str
    arguments: dict[str, Any]


def cases(body: Callable[..., Any]) -> list[ParameterSet]:
    """Lists a check's cases in pytest's order. Each label is different, and safe in a file name."""
    marks = [mark for mark in getattr(body, "pytestmark", []) if mark.name == "parametrize"]
    found = []
    for chosen in product(*(_axis(*mark.args, **mark.kwargs) for mark in marks)):
        arguments = {name: value for case in chosen for name, value in case.arguments.items()}
        found.append(ParameterSet("-".join(case.label for case in chosen), arguments))
    labels = [case.label for case in found]
    if len(set(labels)) == len(labels):
        return found
    return [ParameterSet(f"{case.label}_{index}", case.arguments) for index, case in enumerate(found)]


def _axis(argnames: Any, argvalues: Any, ids: Any = None) -> list[ParameterSet]:
    names = argnames.replace(",", " ").split() if isinstance(argnames, str) else list(argnames)
    bare = isinstance(argnames, str) and len(names) == 1
    axis = []
    for index, row in enumerate(argvalues):
        if type(row).__name__ == "ParameterSet":  # made by pytest.param
            values, label = row.values, row.id
        else:
            values, label = [row] if bare else row, None
        if label is None and ids is not None and not callable(ids):
            label = list(ids)[index]
        if label is None:
            shown = [ids(value) if callable(ids) else None for value in values]
            label = "-".join(
                _label(value if own is None else own, f"{name}{index}")
                for name, value, own in zip(names, values, shown)
            )
        safe = "".join(c if c.isalnum() or c in "-+_.=, " else "_" for c in str(label))
        axis.append(ParameterSet(safe[:60], dict(zip(names, values, strict=True))))
    if not axis:
        raise ValueError(f"parametrize is given no values for {', '.join(names)}.")
    return axis


def _label(value: Any, otherwise: str) -> str:
    return str(value) if value is None or isinstance(value, str | int | float | np.number) else otherwise
