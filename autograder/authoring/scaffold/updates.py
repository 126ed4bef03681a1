"""`mlcourse updates`: what a later release changed in the assignments that a course took."""

import difflib
from dataclasses import dataclass

from ...course import Assignment, Course
from ...course.model import CONFIG_NAME
from ...files import write_atomic
from ..generated import refresh
from ..sources import read
from .config_text import blocks, with_assignment
from .origins import DIGEST, TERM_LINES, read_origins, versions, write_origins


@dataclass(frozen=True)
class Update:
    """One file that the release has otherwise than the course. None stands for a file that is absent.

    With no record of what the course was given, `before` is the course's own file.
    """

    assignment: str
    name: str
    before: str | None
    after: str | None
    edited: bool  # whether the instructor's file may hold their own work

    @property
    def verb(self) -> str:
        """What the release did to the file."""
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    def diff(self) -> str:
        """Shows the release's change as a unified diff."""
        texts = [self.before or "", self.after or ""]
        if any(text.startswith(DIGEST) for text in texts):
            return f"{self.name} is not text, and was {self.verb}.\n"
        before, after = ([f"{line}\n" for line in text.splitlines()] for text in texts)
        return "".join(difflib.unified_diff(before, after, f"a/{self.name}", f"b/{self.name}"))


def find_updates(assignment: Assignment, shipped: Course) -> list[Update]:
    """Compares the release with what the course was given. An edit of the instructor's alone is no update."""
    if assignment.id not in shipped.config.assignments:
        return []
    own, new = versions(assignment), versions(shipped.assignment(assignment.id))
    recorded = read_origins(assignment.course.root).get(assignment.id)
    origin = {name: text for name, text in own.items() if name in new} if recorded is None else recorded
    updates = []
    for name in sorted(origin.keys() | new.keys()):
        if new.get(name) in (origin.get(name), own.get(name)):
            continue
        if name in own or not (assignment.course.root / name).exists():
            edited = own.get(name) != origin.get(name) or (recorded is None and name in own)
        else:  # a data set that the assignment did not list, but that the course has
            edited = (assignment.course.root / name).read_bytes() != _shipped_bytes(shipped, name)
        updates.append(Update(assignment.id, name, origin.get(name), new.get(name), edited))
    return updates


def _shipped_bytes(shipped: Course, name: str) -> bytes | None:
    return (shipped.root / name).read_bytes() if (shipped.root / name).is_file() else None


def take_updates(assignment: Assignment, shipped: Course, updates: list[Update]) -> None:
    """Copies in the release's version of each file that the instructor has not edited. Due dates are kept."""
    root = assignment.course.root
    taken = [update for update in updates if not update.edited]
    config = None
    if any(update.name == CONFIG_NAME for update in taken):
        text = read(root / CONFIG_NAME)
        config = with_assignment(text, _with_own_term(assignment.id, text, shipped), root / CONFIG_NAME)
    for update in taken:
        if update.name == CONFIG_NAME:
            write_atomic(root / CONFIG_NAME, config or "")
        elif update.after is not None:
            write_atomic(root / update.name, (shipped.root / update.name).read_bytes())
        elif not update.name.startswith("data/"):  # which another assignment may use
            (root / update.name).unlink()
    _record(assignment, shipped, still_open=[update for update in updates if update.edited])
    if taken and len(taken) == len(updates):  # otherwise the files may not fit together until they are merged
        refresh(Course.open(root).assignment(assignment.id))


def mark_merged(assignment: Assignment, shipped: Course, updates: list[Update]) -> None:
    """Records that the instructor has dealt with the changes to files that they had edited."""
    _record(assignment, shipped, still_open=[update for update in updates if not update.edited])


def _record(assignment: Assignment, shipped: Course, still_open: list[Update]) -> None:
    origins = read_origins(assignment.course.root)
    if assignment.id not in origins and any(update.edited for update in still_open):
        return  # their files would pass for unedited
    current = versions(shipped.assignment(assignment.id)) | {u.name: u.before for u in still_open}
    origins[assignment.id] = {name: text for name, text in current.items() if text is not None}
    write_origins(assignment.course.root, origins)


def _with_own_term(name: str, text: str, shipped: Course) -> str:
    """Gives the release's settings for an assignment, with the course's dates, groups and release."""
    head, _, rest = TERM_LINES.sub("", blocks(read(shipped.root / CONFIG_NAME))[name]).partition("\n")
    return f"{head}\n{''.join(TERM_LINES.findall(blocks(text)[name]))}{rest}"
