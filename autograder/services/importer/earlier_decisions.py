"""Writes the decisions of release 0.2.0's ledger into a term, with what its sheets had said."""

import contextlib
import hashlib
import json
from dataclasses import replace
from pathlib import Path

from ...db import models, rows
from ...policy.decisions import Accommodation, Dismiss
from ...policy.flags import find_flags
from ...policy.grade import Flag
from ...policy.inputs import GradeInputs
from ..decide import user_for
from ..gradebook import Gradebook
from ..sheets import sheet_import
from ..sheets.adjustments import SheetEntry
from ..sheets.files import find_sheets
from .formats import Json, Ledger

_OWN_SHEET, _STANDING_SHEET = "adjustments.csv", "../standing.csv"
_DAYS_FIX = "with no penalty yet: enter the lateness in the app, or as days_late in the adjustments sheet."
_MEMOS = {"remark": "remark", "shares": "markers", "lead": "similarity review", "viva": "viva"}


def _translated(old: Json) -> tuple[str, str, str | None]:
    """Returns a decision's kind, key and value as they are now stored. What cannot be read stays as it is."""
    kind, key, text = old["kind"], old["key"], old["ruling"]
    with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
        value = json.loads(text) if text else None
        if kind == "memo":
            topic, _, key = key.partition("/")
            data = value["data"] if value else {}
            if topic not in _MEMOS:  # some program's own
                topic, key = "remark", f"{topic} {key}: {json.dumps(data)}"
            kind = _MEMOS[topic]
            value = value and data | {"text": key, "question": key, "match": key, "about": data.get("of")}
        elif value and "told" in value:
            value["student_message"] = value.pop("told")
        text = rows.value_json(rows.read_value(kind, value and json.dumps(value)))
    return kind, key, text


def import_decisions(book: Gradebook, ledger: Ledger, codes: dict[str, str]) -> dict[int, int]:
    """Imports the log in its order. Returns each decision's old number, by its new id."""
    submitters = book.submitters
    keys = {other: row.pk for row in submitters.values() for other in row.other_ids}
    keys |= {id: row.pk for id, row in submitters.items()}
    people = dict(models.Submitter.objects.filter(assignment=book.row).values_list("pk", "enrolment_id"))
    attempts = {
        (id, attempt.number): attempt.id
        for id, row in submitters.items()
        for attempt in book.attempts_of(row)
    }
    users = {name: user_for(name) for name in {old["who"] for old in ledger.decisions}}
    with book.term.writing(book, people=True) as revision:
        new = {}
        for old in ledger.decisions:
            kind, key, text = _translated(old)
            if (student := old["student"]) and student not in keys:  # since taken off the roster
                gone = models.Submitter.objects.create(
                    assignment=book.row, key=student, listed=False, revision=revision
                )
                keys[student] = gone.pk
            try:
                context = dict(json.loads(old["basis"]))
            except (ValueError, TypeError):
                context = {}
            new[old["id"]] = models.Decision(
                assignment=book.row,
                submitter_id=keys.get(student),
                enrolment_id=people.get(keys.get(student, 0)) if kind == Accommodation.kind else None,
                kind=kind,
                key=key,
                value=text,
                author=users[old["who"]],
                at=old["at"],
                staff_note=old["why"],
                attempt_id=attempts.get((str(context.get("submission", student)), old["attempt"])),
                attempts=context.get("attempts", 0),
                code=codes.get(context.get("content", ""), context.get("content", "")),
                score=context.get("score"),
                sheet=Path(old["sheet"]).name,
            )
        models.Decision.objects.bulk_create(new.values())
        for old in ledger.decisions:
            if old["undoes"] in new:
                models.Decision.objects.filter(pk=new[old["id"]].pk).update(undoes=new[old["undoes"]])
    return {row.pk: number for number, row in new.items()}


def translate_dismissals(book: Gradebook, numbers: dict[int, int]) -> None:
    """Gives each dismissal the key that its flag has now. The old key was a digest of the flag's wording."""
    changes = {}
    for own in book.all_inputs().values():
        if not any(kind == Dismiss.kind for kind, _ in own.decisions):
            continue
        common = replace(own.common, version=None)  # a dismissal outlasts a regrade that is still to come
        inputs = GradeInputs(
            common, own.student, own.submitter, own.attempts, own.results, own.decisions, {}, []
        )
        for flag in find_flags(inputs, inputs.lateness, None, False):
            kind, text = _as_it_was(flag, inputs)
            attempt = inputs.counted.number if inputs.counted else 0
            about = [
                kind,
                text,
                inputs.submitter.id,
                attempt,
                flag.decision and numbers.get(flag.decision.id),
            ]
            changes[
                hashlib.sha256(repr(about).encode()).hexdigest()[:16], own.student.pk, own.submitter.pk
            ] = flag.key
    with book.term.writing(book):
        for (old, *owners), key in changes.items():
            dismissals = models.Decision.objects.filter(submitter__in=owners, kind=Dismiss.kind, key=old)
            dismissals.filter(value__isnull=False).update(key=key, value=rows.value_json(Dismiss(key)))
            dismissals.update(key=key)
    book.forget()


def _as_it_was(flag: Flag, inputs: GradeInputs) -> tuple[str, str]:
    """Returns the kind and the wording that release 0.2.0 gave a flag."""
    if flag.kind == "bonus":
        return "doubtful", flag.text.partition(". Confirm")[0].replace("is worth", "is now worth only") + "."
    if flag.kind == "lateness" and (unreadable := inputs.submitter.doubts.get("lateness")):
        return flag.kind, f"{unreadable.removesuffix('.')}, {_DAYS_FIX}"
    return flag.kind, flag.text


def import_sheets(book: Gradebook, ledger: Ledger) -> None:
    """Notes what each sheet said when it was last read, so that only what is new in it is taken in."""
    settings, people = ledger.settings, book.term.people
    for name in {old["sheet"] for old in ledger.decisions} - {""}:
        said: sheet_import.Said = {}
        for old in ledger.decisions:
            if old["sheet"] == name and old["id"] > settings.get(f"deleted {name}", 0):
                kind, key, text = _translated(old)
                student, row = old["student"], book.submitters.get(old["student"])
                if name == _STANDING_SHEET and row and row.person:
                    student = people.all[row.person].id
                said.pop((student, kind, key), None)
                with contextlib.suppress(ValueError):
                    if (value := rows.read_value(kind, text)) and old["id"] not in settings.get(
                        f"overtaken {name}", []
                    ):
                        said[student, kind, key] = Path(name).name, SheetEntry(student, value, old["why"])
        if name == _STANDING_SHEET:
            before = sheet_import.said_in(sheet_import.last_import(None, sheet_import.STANDING))
            sheet_import.remember(None, sheet_import.STANDING, "", "", before | said)
        else:
            place = "" if name == _OWN_SHEET else str((book.out / name).resolve())
            sheet_import.remember(book, sheet_import.ADJUSTMENTS, place, "", said)
    # The first release read one sheet at each run, and ignored the folder's own when it was given another.
    other, own = settings.get("sheet to read", _OWN_SHEET), book.out / _OWN_SHEET
    is_ignored = (
        own.is_file() and settings.get("ignored sheet") == hashlib.sha256(own.read_bytes()).hexdigest()
    )
    if other != _OWN_SHEET or is_ignored:
        seen = sheet_import.content_digest(find_sheets(book.out, sheet_import.ADJUSTMENTS))
        sheet_import.remember(book, sheet_import.ADJUSTMENTS, "", seen, {})
    if other != _OWN_SHEET:
        sheet_import.take_adjustments(book, [book.out / other])
