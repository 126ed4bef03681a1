"""Searches a class for similar work, and joins what is found with staff's reviews. It changes no score."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from itertools import combinations
from pathlib import Path

from ..course.work import Work
from ..db import models, rows
from ..errors import CourseError
from ..policy.decisions import SimilarityReview
from ..policy.failure_groups import wrong_answers
from ..similarity.alignment import Alignment, align
from ..similarity.behaviour import WrongAnswer
from ..similarity.leads import ClassLeads, Lead, Submission, find_leads
from ..similarity.profiles import GivenWork
from ..similarity.reviews import Review, ReviewedLeads, evidence, review_key
from ..similarity.search import Match
from ..similarity.sources import SourceFile, course_sources, files_in, read_source
from ..text import csv_bytes, digest
from .gradebook import Gradebook
from .importer.known_work import works_in
from .term import Term

_COLUMNS = ("student", "name", "matches", "kind", "strength", "evidence", "set", "also", "status", "note")
_SMALL_SET = 6  # every two members of a set up to this size count as a pair
log = logging.getLogger(__name__)


def groups_of(book: Gradebook) -> dict[str, frozenset[str]]:
    """Returns the names that the roster and the LMS give each row's group."""
    return {
        id: frozenset(filter(None, [inputs.student.group, inputs.counted.group if inputs.counted else ""]))
        for id, inputs in book.all_inputs().items()
    }


def search_class(book: Gradebook) -> ClassLeads:
    """Returns the matches, searching again only if a submission, a group or a known source has changed."""
    assignment, groups, warnings = book.assignment, groups_of(book), list[str]()
    results = {g.result: g.student for g in book.grades() if g.result and g.submission == g.student}
    files = course_sources(assignment, lambda folder: _earlier_work(book, folder), warnings)
    known = models.KnownSource.objects.filter(assignment=book.row).order_by("id")
    files += [SourceFile(row.title, work=rows.adapter(Work).validate_json(row.work)) for row in known]
    given = [path for path in (*assignment.given_paths, assignment.folder / "README.md") if path.is_file()]
    sources = [[file.title, repr(file.work) if file.path is None else _content(file.path)] for file in files]
    who = [[result, id, sorted(groups[id])] for result, id in results.items()]
    stamp = digest([version("mlcourse"), who, warnings, sources, list(map(_content, given))])
    if (found := found_matches(book)).stamp != stamp:
        submissions = (
            Submission(
                id=results[result],
                groups=groups[results[result]],
                work=record.work,
                wrong=frozenset(WrongAnswer(*one) for one in wrong_answers(record.result, assignment.rules)),
            )
            for result, record in book.records(results)
        )
        found = find_leads(assignment, submissions, files)
        found = replace(found, stamp=stamp, warnings=warnings + found.warnings)
        text = rows.adapter(ClassLeads).dump_json(found).decode()
        with book.term.transaction():
            models.SimilaritySearch.objects.update_or_create(
                assignment=book.row, defaults={"stamp": stamp, "found": text}
            )
    for warning in found.warnings:
        log.warning(warning)
    return found


def _content(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""  # reading it says why


def _earlier_work(book: Gradebook, folder: Path) -> dict[str, Work] | None:
    """Returns another class's work if `folder` is an output folder, and nothing of this class's own."""
    return {} if folder in (book.out.resolve(), book.term.staff) else works_in(folder, book.assignment.id)


def found_matches(book: Gradebook) -> ClassLeads:
    """Returns what the last search found. Its `stamp` is empty if there has been none."""
    book.term.database.activate()
    last = models.SimilaritySearch.objects.filter(assignment=book.row).values_list("found", flat=True).first()
    return _parsed(last) if last else ClassLeads()


@lru_cache(16)
def _parsed(text: str) -> ClassLeads:
    found: ClassLeads = rows.adapter(ClassLeads).validate_json(text)
    return found


def reviewed(book: Gradebook) -> ReviewedLeads:
    """Returns the matches with what staff last said of each."""
    found, reviews = found_matches(book), {}
    with book.term.reading():
        for lead in found.leads:
            for student in lead.closest:
                decision = book.latest(student, SimilarityReview, review_key(lead))
                if decision and isinstance(said := decision.value, SimilarityReview):
                    review = Review(said.status, said.note, said.about, decision.decided_by, decision.at)
                    reviews[student, said.match] = review
    return ReviewedLeads(found, reviews)


def review_of(leads: ReviewedLeads, lead: Lead, match: Match, status: str, note: str) -> SimilarityReview:
    """Returns the decision that records a review of one member, whose closest match is `match`."""
    return SimilarityReview(review_key(lead), status, note, leads.about(lead, match))


def alignment(book: Gradebook, given: GivenWork, found: ClassLeads, lead: Lead, match: Match) -> Alignment:
    """Lines up the two sides of a match. A side that has no result now has no passages."""

    def work_of(student: str) -> Work:
        record = book.record(book.grade(student).result) if student in book.submitters else None
        return record.work if record else Work(None)

    other = found.sources[match.other] if match.is_known else work_of(match.other)
    return align(given, work_of(match.student), other, found, lead, match)


def change_known_sources(book: Gradebook, known: Sequence[Path], forget: Sequence[Path]) -> list[str]:
    """Reads and keeps the sources in `known`, drops those from `forget`, and returns where all came from."""
    kept = models.KnownSource.objects.filter(assignment=book.row)
    new = {str(place.resolve()): read_known(book, place) for place in known}
    with book.term.writing():
        places = list(dict.fromkeys(kept.order_by("id").values_list("place", flat=True)))
        for place in forget:
            if str(place.resolve()) not in places:
                raise CourseError(
                    f"{place} was not added with --known. These were: {', '.join(places) or 'none'}."
                )
        kept.filter(place__in=[*new, *(str(place.resolve()) for place in forget)]).delete()
        models.KnownSource.objects.bulk_create(row for own in new.values() for row in own)
        return list(dict.fromkeys(kept.order_by("id").values_list("place", flat=True)))


def read_known(book: Gradebook, place: Path) -> list[models.KnownSource]:
    """Reads the sources in a file or a folder, as rows to keep."""
    files = files_in(place, lambda folder: _earlier_work(book, folder))
    if not files:
        raise CourseError(
            f"{place} holds no other output folder for {book.assignment.id}, and no module, notebook, zip "
            "or text."
        )
    found = []
    for file in files:
        try:
            source = read_source(file, book.assignment)
        except (CourseError, OSError) as error:
            log.warning("The known source %s was left out. %s", file.title, error)
        else:
            work = rows.adapter(Work).dump_json(source.work).decode()
            found.append(
                models.KnownSource(
                    assignment=book.row, place=str(place.resolve()), title=source.title, work=work
                )
            )
    return found


def _people(book: Gradebook) -> dict[str, list[str]]:
    """Returns the students behind each submission."""
    people, submitters = defaultdict(list), book.submitters
    for row in submitters.values():
        people[row.shares or row.id].append(row.id)
    return {id: [own for own in ids if not submitters[own].is_group] or ids for id, ids in people.items()}


def matches_table(book: Gradebook, leads: ReviewedLeads) -> bytes:
    """Returns similar.csv: one row for each student, from their strongest match that is not dismissed."""
    found = defaultdict(list)
    for number, lead in enumerate(leads.found.leads, 1):
        for match, review in leads.members(lead):
            found[match.student].append((number, lead, match, review))
    lines, people, submitters = [], _people(book), book.submitters
    for submission, own in found.items():
        own.sort(key=lambda entry: (entry[3].status == "dismissed", -entry[2].share))
        number, lead, match, review = own[0]
        kind = f"{lead.medium}, {'known source' if lead.source else 'classmate'}"
        also = ", ".join(f"{m.other} ({x.medium}, {m.share:.2f})" for _, x, m, _ in own[1:])
        cells = [match.other, kind, f"{match.share:.2f}", evidence(lead, match), str(number), also]
        lines += [
            [id, submitters[id].name, *cells, review.status, review.note] for id in people.get(submission, [])
        ]
    return csv_bytes([_COLUMNS, *sorted(lines, key=lambda line: (int(line[6]), line[0]))])


@dataclass(frozen=True)
class Recurrence:
    """Two students who match each other in several assignments, or one who matches known sources."""

    names: tuple[str, ...]
    leads: list[tuple[str, Lead]]  # each with its assignment's id


def recurring(term: Term) -> list[Recurrence]:
    """Returns what recurs in a term and was not dismissed, the most frequent first."""
    found: dict[tuple[int, ...], dict[str, Lead]] = defaultdict(dict)
    people = term.people
    for id, book in term.books.items():
        leads, behind, groups, submitters = reviewed(book), _people(book), groups_of(book), book.submitters
        for lead in leads.found.leads:
            for who in _involved(leads, lead, behind, groups):
                if all(persons := [people.canonical(submitters[student].person) for student in who]):
                    found[tuple(sorted(persons))].setdefault(id, lead)
    repeated = [
        Recurrence(tuple(sorted(people.all[pk].name or people.all[pk].id for pk in who)), list(own.items()))
        for who, own in found.items()
        if len(own) > 1
    ]
    return sorted(repeated, key=lambda each: (-len(each.leads), -len(each.names), each.names))


def _involved(
    leads: ReviewedLeads, lead: Lead, people: dict[str, list[str]], groups: dict[str, frozenset[str]]
) -> Iterator[tuple[str, ...]]:
    """Yields each student who matches a known source, or else each pair of the set who are not partners."""
    standing = {
        m.student for m, review in leads.members(lead) if review.status != "dismissed"
    } & people.keys()
    if lead.source:
        yield from ((id,) for submission in standing for id in people[submission])
        return
    pairs = [(m.student, m.other) for m in lead.matches if m.student in standing and m.other in standing]
    for a, b in combinations(standing, 2) if len(standing) <= _SMALL_SET else pairs:
        if groups[a].isdisjoint(groups[b]):
            yield from ((one, other) for one in people[a] for other in people[b])
