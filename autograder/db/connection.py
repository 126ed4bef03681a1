"""Opens a term's database: SQLite in its folder, or a schema of PostgreSQL."""

import contextlib
import json
import os
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from django.db import DatabaseError, IntegrityError, connections, transaction
from django.db.utils import load_backend
from filelock import FileLock

from ..errors import CourseError
from ..files import write_atomic
from . import backups

URL_VARIABLE = "MLCOURSE_DATABASE_URL"
_SQLITE, _POSTGRESQL = "term.sqlite", "postgresql.json"
_WAIT_SECONDS = 60
_MIGRATIONS = {path.stem for path in Path(__file__).with_name("migrations").glob("0*.py")}


def exists(staff: Path) -> bool:
    """Says whether the folder `staff` has a term's database, or has had one."""
    return any(os.path.lexists(staff / name) for name in (_SQLITE, _POSTGRESQL, backups.FOLDER))


class Database:
    """One term's database. Django's default connection is to the one that was last made active."""

    def __init__(self, staff: Path, filename: str = _SQLITE, schema: str = "") -> None:
        self.staff = staff
        self.path: Path | None = None
        if not schema and (staff / _POSTGRESQL).exists() and not (staff / _SQLITE).exists():
            schema = _own_schema(staff / _POSTGRESQL)
        self._schema = schema
        if schema:
            settings = _postgresql(staff, schema)
        else:
            self.path = staff / filename
            options = {"transaction_mode": "IMMEDIATE", "timeout": _WAIT_SECONDS}
            settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(self.path), "OPTIONS": options}
        settings |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}  # a connection outlasts a request
        self._settings = connections.configure_settings({"default": settings})["default"]

    @classmethod
    def open(cls, staff: Path) -> "Database":
        """Opens a database that is whole, and migrates it if an earlier release wrote it."""
        database = cls(staff)
        if database.path:
            backups.require_whole(database.path)
        database.activate()
        database.migrate()
        return database

    def migrate(self) -> None:
        """Brings the tables of this database, which must be in use, up to this release."""
        with connections["default"].cursor() as cursor:
            cursor.execute("SELECT name FROM django_migrations WHERE app = 'db'")
            applied = {name for (name,) in cursor.fetchall()}
        if applied - _MIGRATIONS:
            raise CourseError(f"{self} is from a later release. Upgrade mlcourse to open it.")
        if applied != _MIGRATIONS:
            self.back_up()
            _migrate()

    def make_tables(self) -> None:
        """Gives this database, which must be new and in use, its tables."""
        _migrate()

    def add_queue(self) -> None:
        """Makes or upgrades the task queue's table, which takes a while and which only a site needs."""
        self.activate()
        with FileLock(self.staff / ".lock"):
            _migrate_apps("django_tasks_database")

    @classmethod
    def create(cls, staff: Path, fill: Callable[[], object]) -> None:
        """Makes a database, and has `fill` add its first rows. It appears whole or not at all."""
        staff.mkdir(parents=True, exist_ok=True)
        name = uuid.uuid4().hex
        schema = f"term_{name}" if os.environ.get(URL_VARIABLE) else ""
        database = cls(staff, f".{name}.partial", schema)
        try:
            with database.using(), connections["default"].cursor() as cursor:
                cursor.execute(f"CREATE SCHEMA {schema}" if schema else "PRAGMA synchronous = OFF")
                _migrate()
                cursor.execute("SELECT 1" if schema else "PRAGMA synchronous = FULL")
                fill()
            if database.path:
                os.replace(database.path, staff / _SQLITE)
            else:
                _point(staff / _POSTGRESQL, schema)
        finally:
            if database.path:
                database.path.unlink(missing_ok=True)

    def __str__(self) -> str:
        return str(self.path or f"The PostgreSQL database of {self.staff.parent}")

    def activate(self) -> None:
        """Makes this the database that models use, in this thread and in those that start later."""
        present = connections["default"]
        if present.settings_dict is not self._settings:
            present.close()
            connections["default"] = self.connection()
            connections.settings["default"] = self._settings
        elif not present.execute_wrappers:
            present.execute_wrappers.append(self._explaining_errors)

    @contextlib.contextmanager
    def using(self) -> Iterator[None]:
        """Makes this the database that models use, for a while and in this thread only."""
        before, connections["default"] = connections["default"], self.connection()
        try:
            yield
        finally:
            connections["default"].close()
            connections["default"] = before

    def connection(self, alias: str = "default") -> Any:
        """Returns a new connection of Django's to this database."""
        connection = load_backend(self._settings["ENGINE"]).DatabaseWrapper(self._settings, alias)
        connection.execute_wrappers.append(self._explaining_errors)
        return connection

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Keeps other writers out. What is written inside is on disk when it ends, or none of it is."""
        self.activate()
        try:
            with transaction.atomic():
                if self._schema:
                    with connections["default"].cursor() as cursor:
                        cursor.execute("SELECT 1 FROM db_term FOR UPDATE")
                yield
        except DatabaseError as error:
            raise self._explained(error) from None

    def _explaining_errors(self, execute: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return execute(*arguments)
        except DatabaseError as error:
            raise self._explained(error) from None

    def _explained(self, error: DatabaseError) -> Exception:
        if isinstance(error, IntegrityError):
            return error
        if self.path and isinstance(error.__cause__, sqlite3.Error):
            return backups.explained(self.path, error.__cause__)
        return CourseError(f"{self} could not be used ({str(error).strip()}). Put that right, and try again.")

    def back_up(self) -> None:
        """Saves a copy of a SQLite database that is whole. PostgreSQL has backups of its own."""
        if self.path:
            backups.save(self.path)

    def retire(self) -> None:
        """Sets aside a database whose rows are now in another."""
        (self.staff / "imported").mkdir(exist_ok=True)
        for name in (backups.FOLDER, _POSTGRESQL, _SQLITE):
            if (self.staff / name).exists():
                os.replace(self.staff / name, self.staff / "imported" / name)


def _point(pointer: Path, schema: str) -> None:
    write_atomic(pointer, json.dumps({"schema": schema, "place": str(pointer.resolve())}), durable=True)


def _own_schema(pointer: Path) -> str:
    """Reads which schema a term's folder uses. The folder may have been moved, but must not be a copy."""
    said = json.loads(pointer.read_bytes())
    schema, first = str(said["schema"]), Path(said["place"])
    if not (first.exists() and json.loads(first.read_bytes())["schema"] == schema):
        with contextlib.suppress(OSError):  # it may be read-only
            _point(pointer, schema)
    elif not first.samefile(pointer):
        raise CourseError(
            f"{pointer.parents[1]} is a copy of {first.parents[1]}, and would change that term's grades in "
            "PostgreSQL. For a term of its own, use `mlcourse backup` and `mlcourse restore`."
        )
    return schema


def _postgresql(staff: Path, schema: str) -> dict[str, Any]:
    if not (url := os.environ.get(URL_VARIABLE)):
        raise CourseError(f"The term in {staff.parent} is kept in PostgreSQL. Set {URL_VARIABLE}.")
    try:
        psycopg = import_module("psycopg")
    except ImportError:
        raise CourseError(
            "PostgreSQL needs psycopg. Install this package with its 'postgresql' extra."
        ) from None
    try:
        options = psycopg.conninfo.conninfo_to_dict(url)
        psycopg.connect(url, connect_timeout=10).close()
    except psycopg.ProgrammingError:
        raise CourseError(f"{URL_VARIABLE} is not like postgresql://user:password@host/database.") from None
    except psycopg.OperationalError as error:
        raise CourseError(
            f"The server in {URL_VARIABLE} could not be reached: {str(error).strip()}"
        ) from None
    options["options"] = f"{options.get('options', '')} -c search_path={schema}"
    return {"ENGINE": "django.db.backends.postgresql", "NAME": options.pop("dbname", ""), "OPTIONS": options}


def _migrate() -> None:
    _migrate_apps("db", "sessions")


def _migrate_apps(*apps: str) -> None:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connections["default"])
    executor.migrate([leaf for leaf in executor.loader.graph.leaf_nodes() if leaf[0] in apps])
