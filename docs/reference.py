"""Writes the manual's reference pages from the code. Run it with `make reference`."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from autograder import checkkit, course
from autograder.cli import COMMANDS_BY_ROLE, main
from autograder.course import config

DOCS = Path(__file__).parent
START = "<!-- `make reference` writes what follows from the code. Edit the docstrings, not this. -->"
END = "<!-- The generated part ends here. -->"

API = [getattr(checkkit, name) for name in checkkit.__all__]
MARKS = [getattr(course, name) for name in course.__all__ if inspect.isfunction(getattr(course, name))]

_HEADINGS = {
    "CourseConfig": "The course",
    "AssignmentConfig": "An assignment",
    "Question": "A question",
    "MeasureConfig": "An open task's measure",
    "WrittenQuestion": "A written question",
    "Limits": "Limits",
    "LatePolicy": "Lateness",
    "HandInLimits": "Handing in",
    "TermPolicy": "The term",
    "OutsideColumn": "An outside column",
    "SittingConfig": "A supervised quiz",
    "Parts": "Parts",
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most"}


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [
        " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) for row in (header, *rows)
    ]
    return "\n".join([f"| {lines[0]} |", "|---" * len(header) + "|", *(f"| {line} |" for line in lines[1:])])


def _link(text: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower()
    return f"[{text}](#{anchor})"


def commands() -> Iterator[str]:
    """Yields the paragraphs that describe every command."""
    root = click.Context(main, info_name="mlcourse")
    for role, summaries in COMMANDS_BY_ROLE.items():
        yield _table([role, "What it does"], [[_link(f"`{n}`", n), text] for n, text in summaries.items()])
    for summaries in COMMANDS_BY_ROLE.values():
        for name in summaries:
            yield from _command(click.Context(main.commands[name], root, name))


def _command(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"## {context.command_path.removeprefix('mlcourse ')}"
    yield f"```text\n{' '.join([context.command_path, *command.collect_usage_pieces(context)])}\n```"
    yield inspect.cleandoc(command.help or "")
    if records := [record for option in command.params if (record := _option(option, context))]:
        yield _table(["Option", "Meaning"], records)
    if isinstance(command, click.Group):
        for name, child in command.commands.items():
            yield from _command(click.Context(child, context, name))


def _option(option: click.Parameter, context: click.Context) -> list[str] | None:
    if not isinstance(option, click.Option) or not (record := option.get_help_record(context)):
        return None
    if not option.help:
        raise ValueError(f"Give {option.opts[0]} of `{context.command_path}` a help text.")
    meaning = re.sub(r"\[[\d<=]*x[<>=\d]+\]", "", record[1])  # click's notation for a range
    return [f"`{record[0].replace('|', ', ')}`", meaning.replace("<", "&lt;")]


def keys() -> Iterator[str]:
    """Yields a table of keys for each section of `grading.yml`."""
    classes = {n.name: n for n in ast.parse(inspect.getsource(config)).body if isinstance(n, ast.ClassDef)}
    if unlisted := {section.__name__ for section in config.Section.__subclasses__()} - _HEADINGS.keys():
        raise ValueError(f"Give {', '.join(unlisted)} a heading in {__file__}.")
    for name, heading in _HEADINGS.items():
        section, texts = getattr(config, name), _attribute_docstrings(classes[name])
        if undescribed := section.model_fields.keys() - texts.keys():
            raise ValueError(f"Put a docstring below {', '.join(undescribed)} in {name}.")
        rows = [
            [f"`{key}`", _default(field), f"{texts[key]} {_allowed(field)}"]
            for key, field in section.model_fields.items()
        ]
        yield from (
            f"## {heading}",
            inspect.cleandoc(section.__doc__),
            _table(["Key", "Default", "Meaning"], rows),
        )


def _attribute_docstrings(section: ast.ClassDef) -> dict[str, str]:
    """Reads them here, as pydantic's own option would parse the source each time that a command starts."""
    texts = {}
    for pair in pairwise(section.body):
        match pair:
            case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                texts[key] = text
    return texts


def _default(field: FieldInfo) -> str:
    value = field.default
    if field.is_required():
        return "required"
    if isinstance(value, BaseModel):
        return "each key's own"
    if value in (None, "", [], {}):
        return "none"
    plain = value if isinstance(value, int | float | list | dict) else str(value)
    return f"`{yaml.safe_dump(plain, default_flow_style=True).splitlines()[0]}`"


def _allowed(field: FieldInfo) -> str:
    """Says what a key takes: a section, one of some choices, or a number within bounds."""
    kind = field.annotation
    for inner in (kind, *get_args(kind)):
        if heading := _HEADINGS.get(getattr(inner, "__name__", "")):
            return f"See {_link(heading.lower(), heading)}."
    if get_origin(kind) is Literal and len(get_args(kind)) > 1:
        return f"One of {', '.join(f'`{choice}`' for choice in get_args(kind))}."
    bounds = [
        f"{words} {getattr(rule, name)}"
        for rule in field.metadata
        for name, words in _BOUNDS.items()
        if hasattr(rule, name)
    ]
    return f"{' and '.join(bounds).capitalize()}." if bounds and bounds != ["at least 0"] else ""


def api() -> Iterator[str]:
    """Yields the paragraphs that describe the names which checks and mistakes are written with."""
    for module, members in ((checkkit, API), (course, MARKS)):
        yield f"## `{module.__name__}`"
        summaries = [[_link(f"`{m.__name__}`", m.__name__), m.__doc__.split("\n")[0]] for m in members]
        yield _table(["Name", "What it does"], summaries)
        for member in members:
            yield from _member(member)


def _member(member: Any) -> Iterator[str]:
    source = inspect.getsource(vars(member)["__init__"] if isinstance(member, type) else member)
    function = ast.parse(textwrap.dedent(source))
    arguments = next(node for node in ast.walk(function) if isinstance(node, ast.arguments))
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    yield f"### {member.__name__}"
    yield f"```text\n{member.__name__}({ast.unparse(arguments).removeprefix('self, ')})\n```"
    prose, *sections = re.split(r"\n\n(Args|Raises|Example):\n", inspect.cleandoc(member.__doc__))
    yield prose
    for title, text in zip(sections[::2], map(textwrap.dedent, sections[1::2])):
        if title == "Example":
            yield f"```pycon\n{text}\n```"
        else:
            items = [item.split(": ", 1) for item in re.split(r"\n(?=\S)", text)]
            header = ["Parameter", "Meaning"] if title == "Args" else ["Raises", "When"]
            yield _table(header, [[f"`{name}`", meaning] for name, meaning in items])


def pages() -> dict[Path, str]:
    """Returns each reference page as it should be. The text outside its two markers is kept."""
    texts = {}
    for name, paragraphs in (("commands.md", commands), ("grading-yml.md", keys), ("api.md", api)):
        before, rest = (DOCS / name).read_text(encoding="utf-8").split(START)
        texts[DOCS / name] = "\n\n".join([before + START, *paragraphs(), END + rest.split(END)[1]])
    return texts


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
