"""The task that puts questions on each student's own code in the last places of their paper."""

import secrets
from collections.abc import Sequence

from django_tasks import task

from ...checkkit.protocol.rules import Code
from ...quizzes.items import Item
from ...quizzes.viva.run import make_items
from ...quizzes.viva.self_marking import KINDS
from ..attempt_files import work_of
from ..gradebook import Gradebook
from ..queue.slot import Slot
from ..queue.tasks import BACKGROUND, enqueue, outstanding, prepare
from ..term import Term
from .sittings import ITEMS, Paper, Sitting, items_of, sittings

_BATCH = 15  # papers that share the cost of finding an assignment's examples


def ask_about_code(term: Term, sitting: Sitting, papers: Sequence[Paper]) -> None:
    """Has graders work on the papers that await it. Until they have, each holds hand problems throughout."""
    if waiting := [paper.pk for paper in papers if paper.awaits_code]:
        prepare(term)
        with term.database.transaction():
            for start in range(0, len(waiting), _BATCH):
                first = sitting.config.topics[0].partition("/")[0]
                enqueue(own_code_questions, first, sitting.name, *waiting[start : start + _BATCH])


def sweep(term: Term) -> None:
    """Queues the papers that await questions and have no task, as after a restore."""
    if waiting := list(Paper.objects.filter(awaits_code=True).only("sitting", "awaits_code")):
        queued = {id for key in outstanding() if key[0] == own_code_questions.module_path for id in key[3:]}
        for sitting in sittings(term).values():
            own = [paper for paper in waiting if paper.sitting_id == sitting.row.pk]
            ask_about_code(term, sitting, [paper for paper in own if paper.pk not in queued])


def stop_waiting(term: Term, sitting: Sitting) -> None:
    """Leaves every paper as it is now."""
    with term.database.transaction():
        sitting.papers().update(awaits_code=False)


@task(queue_name=BACKGROUND, priority=60)
def own_code_questions(slot: Slot, assignment: str, name: str, *ids: int) -> None:
    """Tries the sitting's assignments in turn. A kind of question that none gives stays a hand problem."""
    term, waiting = slot.term, Paper.objects.filter(pk__in=ids, awaits_code=True)
    if not (papers := list(waiting)):
        return
    config = sittings(term)[name].config
    kinds, found = KINDS[: config.own_code], {paper.pk: dict[str, Item]() for paper in papers}
    books = [
        term.books[id] for id in {topic.partition("/")[0] for topic in config.topics} if id in term.books
    ]
    for book in secrets.SystemRandom().sample(books, len(books)):
        work = {
            paper.pk: (code, secrets.token_hex(8), wanted)
            for paper in papers
            if (wanted := [kind for kind in kinds if kind not in found[paper.pk]])
            and (code := _code(book, paper.enrolment_id))
        }
        made = slot.call(make_items, book.assignment, list(work.values())) if work else []
        for id, own in zip(work, made):
            found[id] |= own
    with term.database.transaction():
        for paper in papers:
            items = items_of(paper)
            for position, kind in enumerate(kinds, len(items) - len(kinds)):
                items[position] = found[paper.pk].get(kind, items[position])
            waiting.filter(pk=paper.pk).update(items=ITEMS.dump_json(items).decode(), awaits_code=False)


def _code(book: Gradebook, person: int) -> Code | None:
    """Returns the code of the attempt that counts for a student or their group, as it was handed in."""
    attempt = book.inputs(student).counted if (student := book.row_of(person)) else None
    return work_of(book, attempt, []).code if attempt else None
