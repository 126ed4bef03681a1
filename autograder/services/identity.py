"""Settles who is who, once, when a download or a roster is taken in. What is in doubt stays apart."""

from collections import defaultdict
from itertools import count

from ..db import models
from ..lms.matching import clash, id_key, name_key


def link_people(assignment: models.Assignment, rows: list[models.Submitter], revision: int) -> set[int]:
    """Gives each of these new or changed rows its person. The caller saves them.

    Returns the other assignments that changed, because two people have turned out to be one.
    """
    return _Linker(assignment, revision).link(rows)


class _Linker:
    def __init__(self, assignment: models.Assignment, revision: int) -> None:
        self._assignment, self._revision = assignment, revision
        self._people = models.Enrolment.objects.filter(role="student").in_bulk()
        self._taken_ids = set(models.Enrolment.objects.values_list("student_id", flat=True))
        self._exact: dict[tuple[str, str, str], int] = {}
        self._owners: dict[str, set[int]] = defaultdict(set)  # of each id that lasts, in any system
        for pk, system, scope, value in models.ExternalId.objects.values_list(
            "enrolment_id", "system", "scope", "value"
        ):
            self._exact[system, scope, value] = pk
            if not scope and pk in self._people:
                self._owners[id_key(value)].add(pk)
        self._with_ids = set().union(*self._owners.values())
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for person in self._people.values():
            self._by_name[name_key(person.name)].append(person.pk)
        self._rows_in: dict[int, set[int]] = defaultdict(set)  # each person's assignments
        linked = models.Submitter.objects.filter(listed=True, enrolment__isnull=False)
        for pk, other in linked.values_list("enrolment_id", "assignment_id"):
            self._rows_in[pk].add(other)
        self._changed: set[int] = set()

    def link(self, rows: list[models.Submitter]) -> set[int]:
        here = self._assignment.pk
        for row in rows:
            known = self._people.get(row.enrolment_id or 0)
            if known and (row.is_group or (self._is_moodle and clash(known.name, row.name))):
                self._rows_in[known.pk].discard(here)
                row.enrolment_id = None
        rows = [row for row in rows if not row.is_group]
        # Exact ids are matched before other ids, and those before names, so no likeness takes another's row.
        for find in (self._by_exact_id, self._by_other_id, self._by_unique_name):
            for row in rows:
                if not row.enrolment_id and (pk := find(row)) and here not in self._rows_in[pk]:
                    row.enrolment_id = pk
                    self._rows_in[pk].add(here)
        self._enrol([row for row in rows if not row.enrolment_id])
        ids, renamed = [], []
        for row in rows:
            self._merge_others(row)
            person = self._people[row.enrolment_id or 0]
            if row.name != person.name and row.name and (row.name != row.download_name or not person.name):
                person.name = row.name
                renamed.append(person)
            for system, scope, value in self._ids(row):
                if self._exact.setdefault((system, scope, value), 0) == 0:
                    self._exact[system, scope, value] = person.pk
                    ids.append(models.ExternalId(enrolment=person, system=system, scope=scope, value=value))
        models.ExternalId.objects.bulk_create(ids)
        models.Enrolment.objects.bulk_update(renamed, ["name"], batch_size=200)
        return self._changed - {here}

    @property
    def _is_moodle(self) -> bool:
        return self._assignment.source == "moodle"

    def _ids(self, row: models.Submitter) -> list[tuple[str, str, str]]:
        """Lists a row's ids with their system and scope. Moodle's last for one assignment."""
        own = (self._assignment.source, self._assignment.name if self._is_moodle else "", row.key)
        return [own, *(("roster", "", value) for value in row.other_ids)]

    def _lasting_ids(self, row: models.Submitter) -> list[str]:
        return [value for _, scope, value in self._ids(row) if not scope]

    def _by_exact_id(self, row: models.Submitter) -> int | None:
        person = self._people.get(self._exact.get(self._ids(row)[0], 0))
        is_loose = self._assignment.source in ("folder", "moodle")
        return person.pk if person and not (is_loose and clash(person.name, row.name)) else None

    def _owners_of(self, value: str, row: models.Submitter) -> list[int]:
        owners = self._owners.get(id_key(value), ())
        return [pk for pk in owners if pk in self._people and not clash(self._people[pk].name, row.name)]

    def _by_other_id(self, row: models.Submitter) -> int | None:
        candidates = (self._owners_of(value, row) for value in self._lasting_ids(row))
        return next((owners[0] for owners in candidates if len(owners) == 1), None)

    def _by_unique_name(self, row: models.Submitter) -> int | None:
        """Goes by name only where one side has no id that lasts."""
        namesakes = self._by_name[key] if (key := name_key(row.name)) else []
        if len(namesakes) == 1 and not (self._lasting_ids(row) and namesakes[0] in self._with_ids):
            return namesakes[0]
        return None

    def _enrol(self, rows: list[models.Submitter]) -> None:
        people = []
        for row in rows:
            spares = (f"{row.key}~{number}" if number > 1 else row.key for number in count(1))
            self._taken_ids.add(id := next(id for id in spares if id not in self._taken_ids))
            people.append(models.Enrolment(student_id=id, name=row.name))
        for row, person in zip(rows, models.Enrolment.objects.bulk_create(people)):
            row.enrolment_id, self._people[person.pk] = person.pk, person
            self._rows_in[person.pk].add(self._assignment.pk)

    def _merge_others(self, row: models.Submitter) -> None:
        """Makes one person of two, when a row has ids of both and no assignment lists both."""
        for value in self._lasting_ids(row):
            own = row.enrolment_id or 0
            others = [pk for pk in self._owners_of(value, row) if pk != own]
            if len(others) != 1 or self._rows_in[own] & self._rows_in[others[0]]:
                continue
            first, second = sorted((own, others[0]), key=lambda pk: (not self._people[pk].user_id, pk))
            if self._people[second].user_id:
                continue  # two accounts are for staff to join
            models.Submitter.objects.filter(enrolment=second).update(enrolment=first, revision=self._revision)
            for model in (models.ExternalId, models.Decision, models.LmsPost):
                model.objects.filter(enrolment=second).update(enrolment=first)
            self._people.pop(second).delete()
            self._changed |= self._rows_in[second]
            self._rows_in[first] |= self._rows_in.pop(second)
            row.enrolment_id = first
