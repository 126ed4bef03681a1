"""Finds the module, its helpers and the written answers among one student's files."""

import contextlib
from dataclasses import replace
from pathlib import Path

from ...course import Assignment
from ...course.work import Work
from ..files import names
from ..files.contents import Contents
from ..files.limits import Refusal
from .answers import find_answers
from .choice import choose
from .imported import read_notebook_work
from .outlines import Stub, expected_names, outline
from .sources import StudentSources, defined
from .tampering import tampering_flags

_OTHER_ARCHIVES = (".rar", ".7z", ".zst", ".gz", ".bz2", ".xz")
_DOCUMENTS = (".pdf", ".txt", ".rtf", ".doc", ".docx", ".odt", ".html")


def read_work(files: dict[str, Path], assignment: Assignment, chosen: str = "") -> Work:
    """Finds the code and the answers in `files`. `chosen` is the module's path, if staff have named it.

    It runs nothing and writes nothing. Whatever is wrong with the files is in the result, not raised.
    """
    try:
        contents = Contents(files)
        if assignment.is_notebook:
            return read_notebook_work(contents, assignment, chosen)
        return _read(contents, StudentSources(contents, assignment.rules), assignment, chosen)
    except Refusal as refusal:
        return Work(None, f"The submission {refusal}.")
    except (RecursionError, MemoryError):
        return Work(None, "The submission is too long or too deeply nested to be read.")


def _read(contents: Contents, sources: StudentSources, assignment: Assignment, chosen: str) -> Work:
    notebooks = [path for path in sources.passed_over if names.kind(path) == "notebook"]
    if chosen in notebooks:
        with contextlib.suppress(Refusal):
            sources.texts[chosen] = sources.read(chosen)[0]
    work = _find_code(contents, sources, assignment, chosen)
    answers = find_answers(contents, assignment)
    suspect = tampering_flags(work.code, assignment) if work.code else []
    return replace(
        work,
        notes=work.notes + answers.remarks,
        flags=work.flags + answers.remarks + suspect,
        written=answers.text,
        written_from=answers.path,
        documents=answers.documents,
        candidates=sorted({*sources.texts, *notebooks}),
    )


def _find_code(contents: Contents, sources: StudentSources, assignment: Assignment, chosen: str) -> Work:
    originals = {path.name: path.read_text(encoding="utf-8-sig") for path in assignment.given_paths}
    if chosen in sources.texts:
        gathered = sources.gather(chosen, originals)
        notes = [f"Staff chose {chosen} as the file to grade.", *gathered.notes, *gathered.doubts]
        return Work(gathered.code, notes=notes, flags=gathered.doubts)
    if chosen in contents.faults:
        return Work(None, contents.faults[chosen])
    if chosen:
        return Work(
            None, f"Staff chose {chosen} as the file to grade, but it is not there or cannot be read."
        )
    choice = choose(sources, assignment)
    faults = list(contents.faults.values())[:5]
    if not choice.path:
        return Work(None, " ".join(filter(None, [*faults, choice.doubt])) or _nothing(contents, assignment))
    exact = f"{assignment.id}.py"
    if names.base(choice.path).lower() != exact:
        for path, fault in contents.faults.items():
            if names.base(path).lower() == exact:
                return Work(None, fault)
    misplaced = _work_in_exploration(sources, assignment) + _work_in_unread_files(contents)
    if (faults or misplaced) and not _started(choice.path, sources, assignment):
        return Work(None, " ".join([f"{choice.path} has no work in it.", *faults, *misplaced]))
    gathered = sources.gather(choice.path, originals)
    doubts = ([choice.doubt] if choice.doubt else []) + faults + gathered.doubts
    place = names.folder(choice.path).rstrip("/")
    notes = [f"{gathered.code.filename} was found in {place}."] if place else []
    return Work(gathered.code, notes=notes + gathered.notes + doubts, flags=doubts)


def _started(module: str, sources: StudentSources, assignment: Assignment) -> bool:
    stub = Stub(assignment)
    paths = [module, *sources.helpers(module).values()]
    return any(stub.written_in(outline(sources.texts[path])) for path in paths)


def _work_in_exploration(sources: StudentSources, assignment: Assignment) -> list[str]:
    """The handout's notebook is not graded, but a student may have written the functions there."""
    wanted = expected_names(assignment)
    for path in [path for path in sources.passed_over if names.plain(path) == "explore"][:2]:
        with contextlib.suppress(Refusal):
            if 2 * len(defined(sources.read(path)[0]) & wanted) >= len(wanted):
                return [f"The functions seem to be in {path}, which is not graded."]
    return []


def _work_in_unread_files(contents: Contents) -> list[str]:
    paths = [
        path
        for path in contents.files
        if names.kind(path) == "other"
        and path.lower().endswith(_OTHER_ARCHIVES + _DOCUMENTS)
        and names.plain(path) not in ("handout", "readme", "requirements", "license", "answers")
    ]
    if not paths:
        return []
    return [f"It may be in {names.listed(paths)}, but only .py, .ipynb, zip and tar files are read."]


def _nothing(contents: Contents, assignment: Assignment) -> str:
    paths = list(contents.files)
    if not paths:
        return "No files were handed in, or only hidden and temporary ones."
    packed = any(path.lower().endswith(_OTHER_ARCHIVES) for path in paths)
    advice = " Only zip and tar archives are opened." if packed else ""
    return (
        f"There is no {assignment.id}.py, and no module or notebook that defines its functions, "
        f"in what was handed in: {names.listed(paths)}.{advice}"
    )
