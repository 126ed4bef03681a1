"""LaTeX formulas as MathML, which browsers draw with no script."""

import re
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom", "menclose"),
    *("mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd"),
}
ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "movablelimits"),
    *("linethickness", "columnalign", "width", "minsize", "maxsize", "lspace", "rspace", "notation"),
}
LONGEST = 4_000  # characters in one formula

# A few macros that call each other can expand past any memory, so definitions are not followed.
_DEFINITION = re.compile(r"\\([a-z]*command|[a-z]?def|let|newenvironment|DeclareMathOperator)(?![A-Za-z])")
_ALIGNED = re.compile(r"\\(begin|end)\{(aligned|gathered|gather\*?|eqnarray\*?)\}")


@lru_cache(maxsize=2_000)  # the model answer is drawn beside every answer
def mathml(latex: str, block: bool) -> str:
    """Returns the formula as MathML that is still to be sanitised, or its source if it cannot be drawn."""
    source = f'<code class="latex">{escape(latex.strip())}</code>'
    if len(latex) > LONGEST or _DEFINITION.search(latex):
        return source
    latex = _ALIGNED.sub(r"\\\1{align*}", latex)
    if block and "\\\\" in latex and "\\begin" not in latex:
        latex = rf"\begin{{align*}}{latex}\end{{align*}}"
    try:
        tree = convert_to_element(latex, display="block" if block else "inline")
    except Exception:  # the library's errors share no base class
        return source
    for element in tree.iter():
        element.text = unescape(element.text or "")  # it holds characters as entities, beside a raw "<"
        if element.tag == "mo" and element.text in ("‖", "|") and "fence" not in element.attrib:
            element.attrib.setdefault("stretchy", "false")  # or a bar with a power drops below its partner
    return tostring(tree, encoding="unicode", short_empty_elements=False)
