"""Copies a term's rows to and from one SQLite file, whichever database holds them."""

import contextlib
import sqlite3
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, transaction

from .connection import Database

_SOURCE = "source"
_ROWS_AT_ONCE = 500


def save_snapshot(database: Database, staff: Path) -> None:
    """Writes the database as it is at one moment to a SQLite one in the folder `staff`, without sessions."""
    copy = Database(staff)
    assert copy.path
    if database.path:
        with (
            contextlib.closing(sqlite3.connect(database.path, timeout=60)) as source,
            contextlib.closing(sqlite3.connect(copy.path, isolation_level=None)) as target,
        ):
            source.backup(target)
            target.executescript(
                "PRAGMA secure_delete = ON; DELETE FROM django_session; DELETE FROM db_worker"
            )
    else:
        with copy.using():
            copy.make_tables()
            copy_rows(database)


def copy_rows(source: Database) -> None:
    """Fills the empty tables of the database in use with the rows that `source` has at one moment."""
    tables = [model for model in apps.get_app_config("db").get_models() if model.__name__ != "Worker"]
    connections[_SOURCE] = reading = source.connection(_SOURCE)
    try:
        with transaction.atomic(_SOURCE), transaction.atomic(), connections["default"].cursor() as cursor:
            if reading.vendor == "postgresql":
                reading.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            for model in tables:
                rows = model._base_manager.using(_SOURCE).order_by("pk").iterator(_ROWS_AT_ONCE)
                while some := list(islice(rows, _ROWS_AT_ONCE)):
                    model._base_manager.bulk_create(some)
            for statement in connections["default"].ops.sequence_reset_sql(no_style(), tables):
                cursor.execute(statement)
    finally:
        reading.close()
        del connections[_SOURCE]
