"""Finds each question's part of a Markdown file: a student's answers, the handout or the model answers."""

import re
from dataclasses import dataclass

_FENCE = re.compile(r" {0,3}(```|~~~)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?!#)(.*)")
_NUMBERED = re.compile(r"(?:written )?(?:question|answer|problem|q|w) ?(\d{1,2})\b")
_LEAD = re.compile(r"^(?:written )?(?:(?:question|answer|problem) |[qw](?=\d))?(?:\d{1,2} )?")


@dataclass(frozen=True)
class Sections:
    """A text, cut at the headings that name a question."""

    before: str  # what stands above the first of them
    found: dict[str, str]  # by question; one with no heading is left out
    by_number: bool = False  # some heading gave only a number, so the cut is a guess


def split(
    text: str, titles: dict[str, str], first: int = 1, stop_at_other_headings: bool = False
) -> Sections:
    """Cuts `text` where a heading gives a question's id, its title or its number.

    Numbers count from `first`, as in the handout, or else from 1.
    A part runs to the next question, so an answer may have headings of its own. With
    `stop_at_other_headings`, as for the handout, it also ends at any heading of its own level or above.
    """
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    starts = _named_headings(lines, titles)
    by_number = not starts
    for start in (first, 1):
        starts = starts or _numbered_headings(lines, dict(enumerate(titles, start)))
    before: list[str] = []
    parts: dict[str, list[str]] = {}
    current, level, fenced = before, 0, False
    for number, line in enumerate(lines):
        heading = None if fenced else _HEADING.match(line)
        if number in starts:
            name = starts[number]
            current, level, fenced = parts.setdefault(name, []), len(heading[1]) if heading else 6, False
            current.append(_words_after_heading(line, name, titles[name]))
        elif stop_at_other_headings and heading and len(heading[1]) <= level:
            current = []
        else:
            fenced ^= bool(_FENCE.match(line))
            if not (number - 1 in starts and re.fullmatch(r"\s*(=+|-+)\s*", line)):
                current.append(line)
    found = {name: "\n".join(part).strip("\n").rstrip() for name, part in parts.items()}
    return Sections("\n".join(before).strip(), found, by_number and bool(found))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _named_headings(lines: list[str], titles: dict[str, str]) -> dict[int, str]:
    """Finds the lines that head a question. One with no `#` must hold its id or title and nothing else."""
    names = sorted(titles, key=len, reverse=True)
    forms = {
        name: {_words(form) for form in (name, title, f"{name} {title}", f"{title} {name}")} - {""}
        for name, title in titles.items()
    }
    starts = {}
    for number, line in enumerate(lines):
        whole = _words(line[:1000])
        spellings = {whole, _LEAD.sub("", whole)}
        exact = [name for name in names if forms[name] & spellings]
        opening = [name for name in names if _gives_id(line, name)]
        if exact or opening:
            starts[number] = (exact or opening)[0]
    headed = {name for number, name in starts.items() if _HEADING.match(lines[number])}
    return {n: name for n, name in starts.items() if name not in headed or _HEADING.match(lines[n])}


def _gives_id(line: str, name: str) -> bool:
    """Tells whether a heading starts with the id, or gives it as code, whatever title goes with it."""
    start = rf"(#+[ `*]*|\*\*`?){name}[`*]*\s*[:.(–—-]"
    return bool(re.match(rf"(?i) {{0,3}}({start}|#.*\(`{name}`\))", line[:1000]))


def _numbered_headings(lines: list[str], names: dict[int, str]) -> dict[int, str]:
    starts = {}
    for number, line in enumerate(lines):
        words = _words(line[:200])
        found = _NUMBERED.match(words) or (_HEADING.match(line) and re.match(r"(\d{1,2})\b", words))
        if found and int(found[1]) in names:
            starts[number] = names[int(found[1])]
    return starts


def _words_after_heading(line: str, name: str, title: str) -> str:
    """Keeps the heading if it says more than which question it is, as an answer may start on that line."""
    rest = _LEAD.sub("", _words(line) + " ").replace(_words(title), "", 1).replace(_words(name), "", 1)
    return line.lstrip("# ") if rest.strip() else ""
