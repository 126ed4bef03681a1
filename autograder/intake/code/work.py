"""Finds the module, its helpers and the written answers among one student's files."""

import contextlib
import io
from dataclasses import replace
from pathlib import Path

from ...course import Assignment
from ..files import names
from ..files.contents import Contents
from ..files.limits import Refusal
from ..records import Work
from .choice import choose
from .outlines import Stub, outline
from .sources import StudentSources, defined

_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".gz", ".bz2", ".xz")
_DOCUMENTS = (".pdf", ".txt", ".rtf", ".doc", ".docx", ".odt", ".html")


def read_work(files: dict[str, Path], assignment: Assignment) -> Work:
    """Runs nothing and writes nothing. Whatever is wrong with the files is in the result, not raised."""
    try:
        contents = Contents(files)
        sources = StudentSources(contents, assignment.rules)
    except Refusal as refusal:
        return Work(None, f"The submission {refusal}.")
    work = _find_code(contents, sources, assignment)
    answers, remarks = _find_answers(contents)
    return replace(work, written=answers, notes=work.notes + remarks, flags=work.flags + remarks)


def _find_code(contents: Contents, sources: StudentSources, assignment: Assignment) -> Work:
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
    code = sources.code(choice.path)
    doubts = [choice.doubt] * bool(choice.doubt) + faults
    doubts += [
        f"More than one file could be the module {name}, which {code.filename} imports, so none was used."
        for name in sources.unresolved(choice.path)
    ]
    place = names.folder(choice.path).rstrip("/")
    return Work(code, notes=[f"{code.filename} was found in {place}."] * bool(place) + doubts, flags=doubts)


def _started(module: str, sources: StudentSources, assignment: Assignment) -> bool:
    stub = Stub(assignment)
    paths = [module, *sources.helpers(module).values()]
    return any(stub.written_in(outline(sources.texts[path])) for path in paths)


def _work_in_exploration(sources: StudentSources, assignment: Assignment) -> list[str]:
    """The handout's notebook is not graded, but a student may have written the functions there."""
    for path in [path for path in sources.passed_over if names.plain(path) == "explore"][:2]:
        with contextlib.suppress(Refusal):
            if 2 * len(defined(sources.read(path)[0]) & {*assignment.functions}) >= len(assignment.functions):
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
    return [f"It may be in {names.listed(paths)}, but only .py, .ipynb and .zip files are read."] * bool(
        paths
    )


def _nothing(contents: Contents, assignment: Assignment) -> str:
    paths = list(contents.files)
    if not paths:
        return "No files were handed in, or only hidden and temporary ones."
    advice = " Only zip archives are opened." * any(path.lower().endswith(_OTHER_ARCHIVES) for path in paths)
    return (
        f"There is no {assignment.id}.py, and no module or notebook that defines its functions, "
        f"in what was handed in: {names.listed(paths)}.{advice}"
    )


def _find_answers(contents: Contents) -> tuple[str, list[str]]:
    """Of several, the longest: the others are mostly the handout's blank form."""
    paths = [path for path in contents.files if names.kind(path) == "answers"]
    texts: dict[str, str] = {}
    remarks = []
    for path in ([path for path in paths if names.plain(path) == "answers"] or paths)[:5]:
        try:
            with io.TextIOWrapper(io.BytesIO(contents.files[path]()), "utf-8-sig", "replace") as file:
                texts[path] = file.read()
        except Refusal as refusal:
            remarks.append(f"{path} {refusal}.")
    if not texts:
        return "", remarks
    path = max(texts, key=lambda path: len(texts[path]))
    lines = set(texts[path].split("\n"))
    if others := [other for other, text in texts.items() if not lines.issuperset(text.split("\n"))]:
        remarks.append(f"The written answers are taken from {path}, and not from {names.listed(others)}.")
    if "\ufffd" in texts[path] or "\0" in texts[path]:
        remarks.append(f"{path} is not saved as UTF-8, so some characters are lost.")
    return texts[path].replace("\0", ""), remarks
