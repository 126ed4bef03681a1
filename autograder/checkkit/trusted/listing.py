"""A student's code as numbered lines and as functions. Nothing here runs it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..protocol.rules import Code
from ..protocol.statements import split_statements
from ..source.text import place


@dataclass(frozen=True)
class ListedFunction:
    """A function at the top of a file, or a method of a class there."""

    file: str
    owner: str  # its class, or nothing
    node: ast.FunctionDef

    @property
    def name(self) -> str:
        """Its name as `grading.yml` would spell it."""
        return f"{self.owner}.{self.node.name}" if self.owner else self.node.name

    @property
    def first_line(self) -> int:
        """The line of its first decorator, or else of its `def`."""
        return min([self.node.lineno, *(decorator.lineno for decorator in self.node.decorator_list)])

    @cached_property
    def words(self) -> set[str]:
        """The names and attributes in it."""
        return {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(self.node)} - {""}

    @property
    def span(self) -> range:
        """Its line numbers, from the `def` on."""
        return range(self.node.lineno, (self.node.end_lineno or self.node.lineno) + 1)


class Listing:
    """The module and its helper files, numbered as the student's process numbers them."""

    def __init__(self, code: Code) -> None:
        self.code = code
        sources = code.helpers | {code.filename: code.source}
        self.lines = {file: re.split(r"\r\n?|\n", text) for file, text in sources.items()}

    @cached_property
    def statements(self) -> dict[str, list[ast.stmt]]:
        """Each file's top-level statements, without those that have a syntax error."""
        return {
            file: [s for s in split_statements("\n".join(lines)) if isinstance(s, ast.stmt)]
            for file, lines in self.lines.items()
        }

    @cached_property
    def functions(self) -> list[ListedFunction]:
        """Every function and method, in order."""
        found = []
        for file, statements in self.statements.items():
            for top in statements:
                owner, members = (top.name, top.body) if isinstance(top, ast.ClassDef) else ("", [top])
                found += [ListedFunction(file, owner, m) for m in members if isinstance(m, ast.FunctionDef)]
        return found

    def function(self, name: str) -> ListedFunction | None:
        """Returns the last definition of that name, which is the one that counts."""
        return next((function for function in reversed(self.functions) if function.name == name), None)

    def functions_holding(self, lines: frozenset[tuple[str, int]]) -> list[ListedFunction]:
        """Lists the functions in which any of those lines stand. A line is a file and a number."""
        return [f for f in self.functions if any((f.file, line) in lines for line in f.span)]

    def reached_from(self, names: Iterable[str]) -> list[ListedFunction]:
        """Lists the functions of those names, and all that they mention, directly or not."""
        words = {word for name in names for word in name.split(".")}
        while True:
            found = [f for f in self.functions if f.node.name in words or f.owner in words]
            if words == (words := words.union(*(function.words for function in found))):
                return found

    def text(self, file: str, line: int) -> str:
        """Returns a line without its indentation, or nothing if there is no such line."""
        lines = self.lines.get(file, [])
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""

    def place(self, file: str, line: int) -> str:
        """Says where a line is, in the terms of the file that the student edits."""
        named = place(file, "\n".join(self.lines.get(file, [])), line).removeprefix(f"{file}, ")
        return named if file == self.code.filename else f"{named} of {file}"
