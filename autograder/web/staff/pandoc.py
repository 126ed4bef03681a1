"""Converts a student's document with a confined pandoc, and finds out what the conversion left out."""

import contextlib
import io
import re
import zipfile
from importlib.resources import files
from pathlib import Path

from ...sandbox.tools import Tool, run_tool
from ...submissions.files import names
from ...submissions.files.archives import read_member
from ...submissions.files.limits import FILE_BYTES, Refusal

_FILTER = Path(__file__).with_name("plain_tables.lua")
_SKIPPED = re.compile(r"Skipped '(.*?)' at [^\n]*line (\d+)", re.DOTALL)
_NOT_INCLUDED = re.compile(r"Could not load include file (.+?)(?<!\.sty) at ")
_COMMAND = re.compile(r"\\([A-Za-z]+)\s*(?:\[[^]]*])?\s*(\{.*)", re.DOTALL)
_NAME = re.compile(r"\A(?:\\begin\{[^}]*}|.[^\s{[\\]*)")
_LAYOUT = re.compile(
    r"""\\(
        [hv](space|fill|skip) | (small|med|big)skip | (new|clear)page | (no)?(page|line)break | (no)?indent
        | maketitle | centering | ragged\w+ | (set|addto)(length|counter) | (this)?pagestyle | geometry
        | usepackage | documentclass | tiny | (script|footnote|normal)size | small | large | huge | protect
        | tableofcontents | (h|top|mid|bottom)rule | pagenumbering | linespread | fancy\w+ | [lcr](head|foot)
        | hypersetup | allowdisplaybreaks | bibliographystyle | usetikzlibrary | (begin|end)\{[^}]*\}\Z
    )(?![a-z])""",
    re.VERBOSE | re.IGNORECASE,
)
# What pandoc passes over without a word, by its tag in a Word, OpenDocument, RTF or HTML file.
_UNSEEN = {
    "charts or diagrams": rb"<c:chart |<dgm:relIds",
    "drawn shapes, text boxes or ink": (
        rb"<(wps:wsp|w:txbxContent|\w+:contentPart|v:(line|oval)|draw:(custom-shape|line|path|text-box))\b"
        rb"|\\shpinst"
    ),
    "embedded objects": rb"<w:(object|altChunk)\b|<draw:object-ole|\\objdata|<(canvas|iframe|object|embed)\b",
    "comments": rb"<w:commentReference\b|<office:annotation\b|\\annotation\b",
    "equations or charts": rb"\\mmath\b|<draw:object\b",
    "footnotes": rb"\\footnote\b",
}


def convert(data: bytes, reader: str, writer: str) -> tuple[bytes, list[str]]:
    """Returns the converted document, and phrases for what it lacks. Raises `Refusal` if it fails."""
    output, log = _pandoc(data, reader, writer)
    dropped = []
    if reader == "latex":
        body = data[: max(data.find(rb"\begin{document}"), 0)].count(b"\n") + 1
        definitions: dict[str, str] = {}  # all on the first line, so that the others keep their numbers
        for _ in range(3):  # a command may have hidden others
            if not (
                new := {n: d for n, d in _unwrappers(_skipped(log, body)).items() if n not in definitions}
            ):
                break
            definitions |= new
            with contextlib.suppress(Refusal):
                output, log = _pandoc("".join(definitions.values()).encode() + data, reader, writer)
        dropped += [f"the file {name[:80]}, which it includes" for name in _NOT_INCLUDED.findall(log)]
        if commands := sorted({name[:40] for text in _skipped(log, body) for name in _NAME.findall(text)}):
            dropped.append(f"LaTeX's {names.listed(commands)}")
    else:
        markup = _markup(data, reader)
        dropped += [what for what, tags in _UNSEEN.items() if re.search(tags, markup)]
    if "Unrolled a table" in log:
        dropped.append("the layout of a table, whose cells are shown one after another")
    return output, dropped


def _pandoc(data: bytes, reader: str, writer: str) -> tuple[bytes, str]:
    tool = Tool(program=Path(str(files("pypandoc") / "files" / "pandoc")), readable=[_FILTER])
    options = ["+RTS", "-M512M", "-RTS", "--sandbox", "--wrap=none", "--verbose", f"--lua-filter={_FILTER}"]
    done = run_tool(tool, [*options, f"--from={reader}", f"--to={writer}"], data)
    if done.returncode:
        raise Refusal("could not be converted for this page")
    return done.stdout, done.stderr[:1_000_000].decode(errors="replace")


def _skipped(log: str, first_line: int) -> list[str]:
    """Lists the LaTeX that pandoc skipped from that line on, apart from what only sets the layout."""
    texts = [text.strip() for text, line in _SKIPPED.findall(log) if int(line) >= first_line]
    return [text for text in texts if text and not _LAYOUT.match(text)]


def _unwrappers(skipped: list[str]) -> dict[str, str]:
    r"""Defines each skipped command, such as `\fbox{...}`, to stand for its arguments."""
    definitions = {}
    for command in filter(None, map(_COMMAND.fullmatch, skipped)):
        depth = count = 0
        for brace in re.findall(r"\\.|[{}]", command[2]):
            depth += (brace == "{") - (brace == "}")
            count += brace == "}" and depth == 0
        if command[1] not in ("begin", "end") and 0 < count < 9:
            body = " ".join(f"#{number}" for number in range(2, count + 2))
            definitions[command[1]] = rf"\providecommand{{\{command[1]}}}[{count + 1}][]{{{body}}}"
    return definitions


def _markup(data: bytes, reader: str) -> bytes:
    """Returns the body of a zipped document, or else the file itself."""
    if not (member := {"docx": "word/document.xml", "odt": "content.xml"}.get(reader)):
        return data
    with contextlib.suppress(KeyError, zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if (info := archive.getinfo(member)).file_size <= FILE_BYTES["other"]:
            return read_member(archive, info)
    return b""
