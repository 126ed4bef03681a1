"""Puts together all that a student's notebook needs in order to run."""

from collections.abc import Mapping
from posixpath import basename

from ..protocol.rules import Code, Rules
from .gather import Gathered, Readers, named_files
from .helpers import HelperSearch
from .places import Layout


def gather_notebook(
    path: str, layout: Layout, scripts: Mapping[str, str], files: Readers, rules: Rules
) -> Gathered:
    """Adds the modules that it imports, and the small text files that it names, apart from the course's own.

    `scripts` holds the student's Python files by path, and `files` reads any of their files.
    """
    prefix, name = path.removesuffix(basename(path)), basename(path)
    given = {file.partition("/")[0].removesuffix(".py") for file in rules.files}
    search = HelperSearch(
        {**scripts, path: layout.source}, {*given, *rules.libraries, "checkkit", rules.module}
    )
    helpers, unclear = search.find(path)
    own = {known_as: scripts[found] for known_as, found in helpers.items()}
    taken = {path, *helpers.values(), *(prefix + file for file in rules.files)}
    named = named_files({name: layout.source} | own, prefix, files, taken)
    return Gathered(
        code=Code(name, layout.source, own, {known_as: text for known_as, (_, text) in named.items()}),
        paths={name: path} | helpers | {known_as: found for known_as, (found, _) in named.items()},
        notes=layout.notes,
        doubts=[f"More than one file could be the module {module}, so none was used." for module in unclear],
    )
