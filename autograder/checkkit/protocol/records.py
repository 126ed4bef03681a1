"""Dataclasses and named tuples, on a side that does not have their class."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from ..failure import MissingAttribute


class FieldRecord(dict[str, Any]):
    """A dataclass as a dict, whose fields are attributes too."""

    _label = "FieldRecord"

    def __getattribute__(self, name: str) -> Any:
        if not name.startswith("_") and name in self:
            return self[name]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        raise _missing(self._label, name, list(self))


class TupleRecord(tuple[Any, ...]):
    """A named tuple."""

    _label = "FieldRecord"
    _fields: tuple[str, ...] = ()

    def __getattr__(self, name: str) -> Any:
        raise _missing(self._label, name, list(self._fields))


def _missing(label: str, name: str, fields: list[str]) -> AttributeError:
    if name.startswith("_"):
        return AttributeError(name)
    return MissingAttribute(f"This {label} has no field called {name}. It has: {', '.join(fields)[:200]}.")


def spell_record(value: Any) -> list[Any] | None:
    """Gives a record's class name, whether it is a tuple, its fields and their values. Else gives None."""
    label = value._label if isinstance(value, FieldRecord | TupleRecord) else type(value).__name__
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return [label, True, list(value._fields), list(value)]
    if isinstance(value, FieldRecord):
        return [label, False, list(value), list(dict.values(value))]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if hasattr(value, field.name)]
        return [label, False, names, [getattr(value, name) for name in names]]
    return None


def build_record(body: list[Any], namespace: Mapping[str, Any] | None) -> Any:
    """Reverses `spell_record`, with the class of that name and those fields if `namespace` has one."""
    label, is_tuple, names, values = body
    if type(label) is not str or type(names) is not list or type(values) is not list:
        raise ValueError("bad record")
    # numpy would obey a field called __array_interface__.
    if any(type(name) is not str or name.startswith("__") for name in names):
        raise ValueError("bad record")
    fields = dict(zip(names, values, strict=True))
    own: Any = namespace.get(label) if namespace else None
    if isinstance(own, type) and is_tuple is True and getattr(own, "_fields", None) == tuple(names):
        return tuple.__new__(own, values)
    if isinstance(own, type) and dataclasses.is_dataclass(own):  # noqa: SIM102
        if [field.name for field in dataclasses.fields(own)] == names:
            made = object.__new__(own)
            for name, value in fields.items():
                object.__setattr__(made, name, value)
            return made
    record: FieldRecord | TupleRecord
    if is_tuple is True:
        record = TupleRecord(values)
        vars(record).update(fields, _fields=tuple(names))
    else:
        record = FieldRecord(fields)
    record._label = label[:60]
    return record
