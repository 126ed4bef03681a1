"""Markdown as HTML that runs nothing and fetches nothing, whoever wrote it."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from . import mathematics

LONGEST = 50_000  # characters, not counting embedded pictures; longer text is shown as it was typed
Pictures = Callable[[str], str | None]  # from what a text calls a picture to the address that serves it

_TAGS = {
    *("p", "br", "hr", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li", "span", "div"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td", "img"),
}
_ATTRIBUTES = {"img": {"src", "alt"}, "ol": {"start"}} | dict.fromkeys(
    mathematics.TAGS, mathematics.ATTRIBUTES
)
_CLASSES = {"code": {"latex"}, "span": {"absent", "address"}, "div": {"formula"}}
_IMAGE_TAG = re.compile(r"""<img\s[^<>]{0,200}?src=["']([^"'<>\n]+)["'][^<>]{0,200}>""", re.IGNORECASE)
_BRACKETS = {r"\(": r"\)", r"\[": r"\]"}
# Code, or a displayed formula with no blank line in it.
_CODE_OR_FORMULA = re.compile(
    r"""^[ ]*(?P<fence>```|~~~) .*? (^[ ]*(?P=fence) | \Z) | `[^`\n]+`
    | (?P<formula>
        \$\$ ((?!\n\s*\n).)*? \$\$
        | (?<!\\)\\\[ ((?!\n\s*\n|(?<!\\)\\\[).)*? \\\]
        | \\begin\{ ((?!\n\s*\n|\\begin\{).)*? \\end\{
    )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_BLOCK_START = r"\n[ \t]*(?=[-+*=_#|{}]|\d+[.)])"


def prose(text: str, pictures: Pictures = lambda name: None, line_breaks: bool = False) -> Markup:
    """Draws Markdown and its mathematics. HTML and links stay text, and only `pictures` gives an address.

    With `line_breaks`, each line of a paragraph stays a line, as in a derivation.
    """
    if len(text) > LONGEST:
        return Markup("<pre>{}</pre>").format(text)
    html = _parser(line_breaks).render(_keep_formulas_whole(text), {"pictures": pictures})
    return Markup(_cleaner().clean(html))


def phrase(text: str) -> Markup:
    """Draws one line of Markdown, such as a rubric item, with no paragraph around it."""
    return Markup(_cleaner().clean(_parser(True).renderInline(text, {"pictures": lambda name: None})))


def _keep_formulas_whole(text: str) -> str:
    """Joins a formula's line to the one before if Markdown would start a list or the like there."""

    def join(found: re.Match[str]) -> str:
        if not found["formula"]:
            return found[0]
        is_quoted = text[text.rfind("\n", 0, found.start()) + 1 : found.start()].lstrip().startswith(">")
        # A comment ends with its line, so it would swallow the next.
        formula = re.sub(r"(?<!\\)%[^\n]*", lambda c: c[0] if found[0].endswith(c[0]) else "", found[0])
        joined = re.sub(_BLOCK_START.format("" if is_quoted else ">"), " ", formula)
        return found[0] if joined == formula else joined

    return _CODE_OR_FORMULA.sub(join, text)


@cache
def _cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=_TAGS | mathematics.TAGS, attributes=_ATTRIBUTES, allowed_classes=_CLASSES, url_schemes=set()
    )


@cache
def _parser(line_breaks: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": line_breaks})
    parser.enable(["table", "strikethrough"]).disable(["reference", "autolink"])
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False).use(amsmath_plugin)
    parser.inline.ruler.before("escape", "math_brackets", _math_brackets)
    parser.inline.ruler.before("escape", "image_tag", _image_tag)
    parser.core.ruler.push("products", _keep_products)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _draw_formula)
    parser.add_render_rule("fence", _draw_fence)
    parser.add_render_rule("image", _draw_picture)
    parser.add_render_rule("link_open", _open_link)
    parser.add_render_rule("link_close", _close_link)
    return parser


def _math_brackets(state: StateInline, silent: bool) -> bool:
    r"""Reads a formula between LaTeX's own brackets, `\(` and `\)` or `\[` and `\]`."""
    opening, start = state.src[state.pos : state.pos + 2], state.pos + 2
    if opening not in _BRACKETS:
        return False
    end = state.src.find(_BRACKETS[opening], start, min(state.posMax, start + mathematics.LONGEST))
    if end < 0:
        return False
    if not silent:
        kind = "math_inline" if opening == r"\(" else "math_inline_double"
        state.push(kind, "math", 0).content = state.src[start:end]
    state.pos = end + 2
    return True


def _image_tag(state: StateInline, silent: bool) -> bool:
    """Reads `<img src=...>` as a picture, which is how notebooks set a picture's size."""
    if not (tag := _IMAGE_TAG.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("image", "img", 0).attrSet("src", tag[1])
    state.pos = tag.end()
    return True


def _keep_products(state: StateCore) -> None:
    """Gives back the stars of `a*b + c*d`, which Markdown takes for emphasis."""
    for block in state.tokens:
        opened: list[tuple[Token, bool]] = []
        before = ""
        for token in block.children or []:
            if token.type in ("em_open", "strong_open"):
                opened.append((token, before.isalnum() or before in (")", "]")))
            elif token.type in ("em_close", "strong_close"):
                opening, is_product = opened.pop()
                for star in (opening, token) if is_product else ():
                    star.type, star.content = "text", star.markup
            before = token.content[-1:]


def _draw_formula(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    formula = mathematics.mathml(token.content.strip().strip("`"), block=token.type != "math_inline")
    return f'<div class="formula">{formula}</div>' if token.block else formula


def _draw_fence(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    if tokens[index].info.strip().lower() == "math":
        return _draw_formula(renderer, tokens, index, options, env)
    return f"<pre><code>{escape(tokens[index].content)}</code></pre>"


def _draw_picture(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    name, words = str(tokens[index].attrGet("src")), tokens[index].content
    if address := env["pictures"](name):
        return f'<img src="{escape(address)}" alt="{escape(words or "A picture in the answer")}">'
    return f'<span class="absent">Picture not handed in: {escape(f"{words} {name[:200]}".strip())}</span>'


def _open_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    env["link"] = str(tokens[index].attrGet("href"))
    return "["  # `E[x](y)` is more often mathematics than a link, so it stays as it was typed


def _close_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    return f']<span class="address">({escape(env["link"])})</span>'
