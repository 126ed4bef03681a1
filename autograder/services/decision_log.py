"""Some of a term's decisions, loaded: all of them in order, and the latest of each kind and key."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from django.db.models import QuerySet

from ..db import models, rows
from ..policy.decisions import ABOUT_A_PERSON, CLASS, Decision, Latest

_COLUMNS = (
    *("kind", "key", "value", "author_id", "at", "staff_note", "attempt__submitter__key", "attempt__number"),
    *("attempts", "code", "score", "sheet", "undoes_id", "id"),
)
_PERSONAL = {kind.kind for kind in ABOUT_A_PERSON}


class DecisionLog:
    """The decisions of a query, by whom they are about: the primary key in `owner`, or 0 for the class."""

    def __init__(self, query: QuerySet[models.Decision], owner: str = "submitter_id") -> None:
        self._query, self._owner = query, owner
        self._latest: dict[int, Latest] = defaultdict(dict)
        self._unreadable: dict[int, dict[tuple[str, str], str]] = {}
        self.entries: list[tuple[int, Decision]] = []
        self.last = 0

    def read(self, name_of: Callable[[int], str]) -> Iterator[tuple[int, Decision | None]]:
        """Loads what is new, and yields each decision after its owner. One that is unreadable is None."""
        found = self._query.filter(id__gt=self.last).order_by("id").values_list(self._owner, *_COLUMNS)
        authors = {
            user.pk: str(user) for user in models.User.objects.filter(pk__in=found.values("author_id"))
        }
        for owner, kind, key, text, author, at, note, submitter, number, *rest, undoes, id in found:
            owner, self.last = owner or 0, id
            try:
                value = rows.read_value(kind, text)
            except ValueError:
                fault = f"Decision {id} ({kind}) is damaged or from a later release."
                self._unreadable.setdefault(owner, {})[kind, key] = fault
                yield owner, None
                continue
            student = name_of(owner) if owner else CLASS
            head = (student, kind, key, value, authors[author], at, note, submitter or "", number or 0)
            decision = Decision(*head, *rest, undoes or 0, id)  # type: ignore[call-arg]
            decision.decided_by = self._first_author(owner, decision) if undoes else decision.author
            self.entries.append((owner, decision))
            if owner in self._unreadable:
                self._unreadable[owner].pop((kind, key), None)
            if kind not in _PERSONAL or self._owner != "submitter_id":
                self._latest[owner][kind, key] = decision
            yield owner, decision

    def _first_author(self, owner: int, undo: Decision) -> str:
        """Returns who made the decision that an undo has put back."""
        same = (d for o, d in reversed(self.entries) if (o, d.key, d.value) == (owner, undo.key, undo.value))
        return next((d.decided_by for d in same if d.id != undo.undoes), undo.author)

    def latest(self, owner: int) -> Latest:
        """Returns the latest decision of each kind and key about one owner."""
        return self._latest.get(owner, {})

    def faults(self, owner: int) -> list[str]:
        """Names the decisions about one owner that cannot be read."""
        return list(self._unreadable[owner].values()) if owner in self._unreadable else []
