"""Puts together all that a student's module needs in order to run."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from posixpath import basename

from ..protocol.rules import Code, Rules
from .damage import doubts_about
from .given import additions
from .helpers import HelperSearch
from .repair import repair
from .text import FILE_BYTES

_TEXT_FILE = re.compile(r"\.(cfg|csv|dat|ini|json|py|toml|tsv|txt|ya?ml)$", re.IGNORECASE)
_MOST_TEXT_FILES = 20
COURSE_SCRIPTS = ("check", "checkkit", "conftest", "explore", "test_hidden", "test_public")

Readers = Mapping[str, Callable[[], bytes | None]]  # by path; None for a file that cannot be read


@dataclass(frozen=True)
class Gathered:
    """A student's code, ready to load."""

    code: Code
    paths: dict[str, str]  # where each file of `code` is among the student's
    notes: list[str]  # repairs, for the student
    doubts: list[str]  # for the student, and for a person on the staff


def helper_search(texts: Mapping[str, str], rules: Rules) -> HelperSearch:
    """Makes a search that never takes a library, a course's script or the module for a helper."""
    return HelperSearch(texts, {rules.module, *rules.libraries, *COURSE_SCRIPTS})


def gather(
    module: str, texts: Mapping[str, str], files: Readers, originals: Mapping[str, str], rules: Rules
) -> Gathered:
    """Repairs the module and its helpers, and adds the small text files that they name.

    `texts` holds all the student's Python by path, and `files` reads any of their files.
    `originals` holds the course's given modules by file name.
    """
    prefix = module.removesuffix(basename(module))
    repairs = {module: repair(basename(module), texts[module])}
    while True:  # a repair may bring an import to light
        mended = {**texts, **{path: result.text for path, result in repairs.items()}}
        helpers, unclear = helper_search(mended, rules).find(module)
        fresh = {p: repair(p.removeprefix(prefix), texts[p]) for p in helpers.values() if p not in repairs}
        repairs |= fresh
        if all(result.text == texts[path] for path, result in fresh.items()):
            break
    own = {}
    for name, path in helpers.items():
        if name not in originals:
            own[name] = mended[path]
        elif added := additions(mended[path], originals[name]):
            own[name] = added
    paths = {basename(module): module} | {name: helpers[name] for name in own}
    sources = {basename(module): mended[module]} | own
    named = named_files(sources, prefix, files, {*paths.values(), *(prefix + name for name in rules.files)})
    paths |= {name: path for name, (path, _) in named.items()}
    code = Code(basename(module), mended[module], own, {name: text for name, (_, text) in named.items()})

    doubts = [doubt for result in repairs.values() for doubt in result.doubts]
    doubts += doubts_about(
        sources, {name for name in sources if mended[paths[name]] != texts[paths[name]]}, rules
    )
    doubts += [
        f"More than one file could be the module {name}, which {code.filename} imports, so none was used."
        for name in unclear
        if f"{name}.py" not in originals
    ]
    notes = [note for result in repairs.values() for note in result.notes]
    return Gathered(code, paths, notes[:10], doubts[:10])


def named_files(
    sources: Mapping[str, str], prefix: str, files: Readers, taken: set[str]
) -> dict[str, tuple[str, str]]:
    """Gives the path and text of each file below `prefix` whose name ends a string in the code."""
    strings = re.findall(r"""(?<![\w.-])[\w.-]++(?=["'])""", "\n".join(sources.values()))
    names = {string for string in strings if _TEXT_FILE.search(string)}
    wanted = [p for p in sorted(files) if p.startswith(prefix) and basename(p) in names and p not in taken]
    found = {}
    room = FILE_BYTES
    for path in wanted[:_MOST_TEXT_FILES]:
        data = files[path]()
        if data is not None and len(data) <= room:
            try:
                found[path.removeprefix(prefix)] = path, data.decode()
            except UnicodeError:
                continue
            room -= len(data)
    return found
