"""A submission's files, for showing, and the lines that its comments are on."""

from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches

from ..checkkit.protocol.rules import Code
from ..policy.decisions import Comment
from ..policy.results import Record

_LINES_ABOVE = 3


def files_of(code: Code) -> list[tuple[str, str]]:
    """Each file's name and text, the module first, with lines ending as Python counts them."""
    files = [(code.filename, code.source), *code.helpers.items()]
    return [(name, text.replace("\r\n", "\n").replace("\r", "\n")) for name, text in files]


def anchored(comment: Comment, lines: list[str]) -> Comment:
    """Returns a comment on one of `lines`, with the text by which that line is found again."""
    return replace(comment, code=lines[comment.line - 1], above=_above(lines, comment.line))


def placed(comments: list[Comment], record: Record | None) -> list[Comment]:
    """Moves each comment on a line to where that line is in the graded code, which staff may have edited.

    If the line has changed, it goes to the line most like it, and keeps the old text in `code`.
    """
    files = dict(files_of(record.work.code)) if record and record.work.code else {}
    return [
        replace(comment, line=_line_of(comment, files[comment.file].rstrip("\n").split("\n")))
        if comment.line and comment.file in files
        else comment
        for comment in comments
    ]


def _line_of(comment: Comment, lines: list[str]) -> int:
    def fit(number: int) -> tuple[float, int]:
        context = SequenceMatcher(None, comment.above, _above(lines, number)).ratio() if comment.above else 0
        return context, -abs(number - comment.line)

    if not comment.code and not comment.above:
        return min(comment.line, len(lines))
    texts, wanted = [line.strip() for line in lines], comment.code.strip()
    alike = [wanted] if wanted in texts else get_close_matches(wanted[:300], texts, 1, 0.7)
    return max((n for n, text in enumerate(texts, 1) if text in alike or not alike), key=fit)


def _above(lines: list[str], number: int) -> str:
    return "\n".join(line.strip()[:100] for line in lines[max(number - 1 - _LINES_ABOVE, 0) : number - 1])
