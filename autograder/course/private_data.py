"""Keeps a private data set out of everything that students get or that runs where they can see it."""

import ast
from collections.abc import Iterator

from ..errors import CourseError
from .model import Assignment


def refuse_private_data_in_public(assignment: Assignment) -> None:
    """Raises `CourseError` if any code but the hidden checks names a private set, or if one is given."""
    if problems := [*_mentions(assignment), *_copies(assignment)]:
        raise CourseError("\n".join(problems))


def _mentions(assignment: Assignment) -> Iterator[str]:
    names = assignment.config.private_data
    public = [assignment.check_paths[0], assignment.solution_path, assignment.folder / "explore.py"]
    for path in public + assignment.given_paths if names else []:
        try:
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
        except (OSError, SyntaxError):  # reported where the file is needed
            continue
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
                for name in [name for name in names if text == name or f"{name}.csv" in text]:
                    yield (
                        f"{path}:{node.lineno}: '{name}' is private, so only test_hidden.py may read it. "
                        "Pass what the student needs as an argument."
                    )


def _copies(assignment: Assignment) -> Iterator[str]:
    for private in assignment.private_data_paths:
        for given in assignment.data_paths:
            if _ending(given.read_bytes()) == _ending(private.read_bytes()):
                yield f"{given} is a copy of the private {private.name}. Give students other rows."


def _ending(compressed: bytes) -> bytes:
    """A gzip file ends with the checksum and the length of its content, whatever its name and date."""
    return compressed[-8:]
