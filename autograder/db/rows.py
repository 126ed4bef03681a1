"""Turns rows into the plain values that `policy` works on, and back."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import cache, lru_cache
from typing import Any

from django.db.models import QuerySet
from pydantic import TypeAdapter

from ..policy.attempts import Attempt
from ..policy.decisions import KINDS, DecisionValue
from ..policy.inputs import Submitter
from ..policy.results import Record, ResultSummary
from . import models

ATTEMPT_FIELDS = [item.name for item in fields(Attempt)]
RESULT_FIELDS = [item.name for item in fields(ResultSummary)]
_VALUES: dict[str, TypeAdapter[DecisionValue]] = {name: TypeAdapter(kind) for name, kind in KINDS.items()}
_SUBMITTER_COLUMNS = {"id": "key", "shares": "shares__key", "person": "enrolment_id"}


@cache
def adapter(kind: type) -> TypeAdapter[Any]:
    """Returns what reads and writes a dataclass as JSON."""
    return TypeAdapter(kind)


def submitters(rows: QuerySet[models.Submitter]) -> Iterator[tuple[bool, Submitter]]:
    """Yields each submitter, after whether they are listed."""
    columns = [_SUBMITTER_COLUMNS.get(item.name, item.name) for item in fields(Submitter)]
    for listed, *values in rows.values_list("listed", *columns):
        submitter = Submitter(*values)
        submitter.shares, submitter.person = submitter.shares or "", submitter.person or 0
        yield listed, submitter


def attempts(rows: QuerySet[models.Attempt]) -> Iterator[tuple[int, Attempt]]:
    """Yields each attempt, after its submitter's primary key."""
    share = _sharing()
    for submitter, *values in rows.values_list("submitter_id", *ATTEMPT_FIELDS):
        yield submitter, Attempt(*map(share, values))


def results(rows: QuerySet[models.Result]) -> Iterator[tuple[int, ResultSummary]]:
    """Yields each result's summary, oldest first, after its submitter's primary key."""
    share, columns = _sharing(), ("submitter_id", "attempt__number", *RESULT_FIELDS[1:])
    for submitter, number, *values in rows.order_by("id").values_list(*columns):
        yield submitter, ResultSummary(number or 0, *map(share, values))


def _sharing() -> Callable[[Any], Any]:
    """Returns what gives equal texts and mappings one copy, as most of a class's are alike."""
    seen: dict[object, Any] = {}

    def share(value: Any) -> Any:
        if isinstance(value, dict):
            if (key := tuple(value.items())) not in seen:
                seen[key] = {share(name): item for name, item in value.items()}
            return seen[key]
        return seen.setdefault(value, value) if isinstance(value, str) else value

    return share


def pack_record(record: Record) -> bytes:
    """Returns a record as `ResultDetail` stores it."""
    return zlib.compress(adapter(Record).dump_json(record), 3)


def unpack_record(data: bytes | memoryview) -> Record:
    """Reads what `pack_record` wrote."""
    record: Record = adapter(Record).validate_json(zlib.decompress(data))
    return record


def value_json(value: DecisionValue | None) -> str | None:
    """Returns a decision's value as it is stored. Nothing is written that could not be read back."""
    if value is None:
        return None
    text = _VALUES[value.kind].dump_json(value).decode()
    read_value(value.kind, text)
    return text


@lru_cache(4096)  # a class's marks have few distinct values
def read_value(kind: str, text: str | None) -> DecisionValue | None:
    """Reads a decision's value, or raises ValueError."""
    if kind not in KINDS:
        raise ValueError(kind)
    return None if text is None else _VALUES[kind].validate_json(text)
