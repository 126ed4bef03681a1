"""Moves the rows of a term of one into the term whose folder it now stands in."""

from pathlib import Path
from typing import Any

from django.db.models import Model

from ...course import Assignment, Course
from ...course.work import Work
from ...db import backups, models, rows
from ...db.connection import Database
from ...errors import CourseError
from ..identity import link_people
from ..term import Term
from ..term_course import KEPT, keep_files

# Each after those that it refers to. A person's rows, and the term's own, are made afresh.
_TABLES: tuple[type[Model], ...] = (
    *(models.Assignment, models.Submitter, models.Attempt, models.AttemptFile, models.Answer, models.Result),
    *(models.ResultDetail, models.Decision, models.Import, models.LmsPost, models.KnownSource),
    *(models.SimilaritySearch, models.VivaSheet, models.OutputFile),
)


def _opened(out: Path) -> Database:
    database = Database(out / "staff")
    if database.path:
        backups.require_whole(database.path)
    return database


def course_of(out: Path) -> tuple[Path, str]:
    """Returns the course's folder and the offering of a term of one."""
    with _opened(out).using():
        row = models.Term.objects.get()
    return Path(row.course_path if Path(row.course_path).is_dir() else out / "staff" / KEPT), row.offering


def kept_work(staff: Path, id: str, folder: str) -> dict[str, Work]:
    """Returns each student's last graded work from another term's database, if that is of this assignment."""
    with _opened(staff.parent).using():
        mine = {"result__submitter__assignment__name": id, "result__submitter__assignment__folder": folder}
        details = models.ResultDetail.objects.filter(**mine).order_by("pk")
        last = dict(details.values_list("result__submitter__key", "pk"))
        return {key: rows.unpack_record(details.get(pk=pk).record).work for key, pk in sorted(last.items())}


def import_term_of_one(term: Term, id: str, out: Path) -> None:
    """Copies every row and file. The caller holds a transaction."""
    other = _opened(out)
    with other.using():
        other.migrate()
        if models.Assignment.objects.count() != 1:
            raise CourseError(f"{out} is a term of several assignments. Move it out of {term.folder}.")
        seed, names = models.Term.objects.get().seed, dict(models.User.objects.values_list("pk", "username"))
        tables: dict[type[Model], list[Any]] = {
            table: list(table._default_manager.order_by("pk")) for table in _TABLES
        }
    for path in (out / "staff" / "handed-in").glob("[!.]*"):
        term.files.put(path.read_bytes())
    users = {
        pk: models.User.objects.get_or_create(username=name, defaults={"password": "!"})[0].pk
        for pk, name in names.items()
    }
    keys: dict[Any, dict[int, int]] = {models.User: users, models.Enrolment: {}}
    (row,) = tables[models.Assignment]
    # The seed that it was graded with stays, unless both terms follow one that the course sets.
    row.folder, row.origin, row.seed = (
        out.name,
        "a term of one",
        row.seed or ("" if seed == term.course.seed else seed),
    )
    with term.writing(people=True) as revision:
        for table, found in tables.items():
            if table is models.Submitter:
                before = {submitter.pk: submitter.enrolment_id for submitter in found}
            _copy(table, found, keys, revision)
            if table is models.Submitter:
                link_people(row, [submitter for submitter in found if submitter.listed], revision)
                models.Submitter.objects.bulk_update(found, ["enrolment"], batch_size=200)
                keys[models.Enrolment] = {
                    old: new.enrolment_id for old, new in zip(before.values(), found) if old
                }
        models.Assignment.objects.update(revision=revision)
    kept = Course.open(out / "staff" / KEPT)
    keep_files(Assignment(kept, id), term.staff)


def _copy(table: type[Model], found: list[Any], keys: dict[Any, dict[int, int]], revision: int) -> None:
    """Saves rows as new ones, pointing at the new rows of what they referred to."""
    links = [field for field in table._meta.concrete_fields if field.is_relation]
    keys[table], later = {}, []
    for row in found:
        old, row.pk = row.pk, None
        for link in links:
            value = old if link.primary_key else getattr(row, link.attname)
            if link.related_model is table and value:
                later.append((row, link.attname, value))
            setattr(row, link.attname, keys[link.related_model].get(value))
        if hasattr(row, "revision"):
            row.revision = revision
        is_the_terms = table in (models.Import, models.OutputFile) and row.assignment_id is None
        if not is_the_terms:
            row.save(force_insert=True)
            keys[table][old] = row.pk
    for row, name, value in later:
        setattr(row, name, keys[table][value])
        row.save(update_fields=[name])
