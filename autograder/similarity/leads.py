"""A class's leads: its matches gathered into sets."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..course import Assignment
from ..course.work import Work
from ..errors import CourseError
from .behaviour import WrongAnswer
from .profiles import MEDIA, GivenWork, Medium, code_part
from .search import Author, Match, Search
from .sources import SourceFile, read_source

_MARKER = "# BEGIN SOLUTION"
_MOST_WARNINGS = 5


@dataclass(frozen=True)
class Lead:
    """All who match one known source, or a set of students who match each other."""

    medium: Medium
    source: str  # the known source's title, or nothing
    matches: list[Match]  # the strongest first

    @property
    def closest(self) -> dict[str, Match]:
        """Each member's strongest match, the strongest first."""
        found: dict[str, Match] = {}
        for match in self.matches:
            found.setdefault(match.student, match)
        return found

    @property
    def key(self) -> str:
        """Stands for the lead in an address or a file's name."""
        return digest([self.medium, self.source or min(match.student for match in self.matches)])


@dataclass(frozen=True)
class ClassLeads:
    """What the search found in one output folder."""

    leads: list[Lead] = field(default_factory=list)
    compared: int = 0  # submissions
    known: int = 0  # sources
    sources: dict[str, Work] = field(default_factory=dict)  # those that somebody matches, by title
    works: dict[str, str] = field(default_factory=dict)  # by "medium/student", a digest of the work in a lead
    ways: dict[str, int] = field(default_factory=dict)  # how many forms each function took
    warnings: list[str] = field(default_factory=list)
    stamp: str = ""  # a digest of all that this was made from


def digest(value: object) -> str:
    """Returns a short digest of plain data."""
    return hashlib.sha256(repr(value).encode("utf-8", "replace")).hexdigest()[:12]


@dataclass(frozen=True)
class Submission:
    """One student's or group's work, to compare with the rest."""

    id: str
    groups: frozenset[str]  # partners are not paired
    work: Work
    wrong: frozenset[WrongAnswer] = frozenset()


def find_leads(
    assignment: Assignment, submissions: Iterable[Submission], files: list[SourceFile]
) -> ClassLeads:
    """Searches a class in one pass over its work."""
    given, searches = GivenWork.of(assignment), {medium: Search(medium) for medium in MEDIA}
    readable: dict[str, SourceFile] = {}
    faults = []
    for file in files:
        try:
            source = read_source(file, assignment)
        except (CourseError, OSError) as error:
            faults.append(f"The known source {file.title} was left out. {error}")
            continue
        title = source.title if source.title not in readable else f"{source.title} ({len(readable)})"
        readable[title] = file
        for medium, search in searches.items():
            search.add_source(title, given.profile(source.work, medium, is_source=True))
        if file.path == assignment.solution_path and source.work.code:
            searches["code"].add_source(title, code_part(assignment, source.work.code.source))
    works: dict[str, str] = {}
    for student in submissions:
        work, author = student.work, Author(student.id, student.groups)
        code, written = given.profile(work, "code"), given.profile(work, "written")
        marked = work.code is not None and _MARKER in work.code.source
        searches["code"].add(author, code, student.wrong, marked)
        searches["written"].add(author, written)
        works |= {f"code/{student.id}": code.digest, f"written/{student.id}": written.digest}
    leads = [lead for medium, search in searches.items() for lead in gather(medium, search.matches())]
    leads.sort(key=lambda lead: (not lead.source, -lead.matches[0].share))
    if len(faults) > _MOST_WARNINGS:
        faults[_MOST_WARNINGS:] = [f"{len(faults) - _MOST_WARNINGS} more known sources were left out."]
    in_leads = [f"{lead.medium}/{student}" for lead in leads for student in lead.closest]
    return ClassLeads(
        leads=leads,
        compared=len(works) // len(MEDIA),
        known=len(readable),
        sources={x.source: read_source(readable[x.source], assignment).work for x in leads if x.source},
        works={name: works[name] for name in in_leads},
        ways=searches["code"].ways,
        warnings=faults,
    )


def gather(medium: Medium, matches: list[Match]) -> list[Lead]:
    """Makes one lead of each known source's matches, and one of each set of students joined by matches."""
    neighbours = defaultdict(list)
    for match in matches:
        if not match.is_known:
            neighbours[match.student].append(match.other)
    first_of: dict[str, str] = {}
    for first in neighbours:
        waiting = [first]
        while waiting:
            if (student := waiting.pop()) not in first_of:
                first_of[student] = first
                waiting += neighbours[student]
    sets = defaultdict(list)
    for match in sorted(matches, key=lambda match: (-match.share, match.student, match.other)):
        sets[(match.other, "") if match.is_known else ("", first_of[match.student])].append(match)
    return [Lead(medium, source, members) for (source, _), members in sets.items()]
