"""The references' results on real data: a module for each assignment, each with a `rows()`."""

from collections.abc import Iterable
from importlib import import_module

ASSIGNMENTS = ("pac", "linear", "svm", "trees", "em", "mlp", "pca", "als", "qlearning", "lfr")


def table(assignments: Iterable[str]) -> str:
    """One Markdown table of these assignments' rows."""
    lines = ["| Assignment | Data | Measure | Result |", "|---|---|---|---|"]
    for assignment in assignments:
        for row in import_module(f"{__name__}.{assignment}").rows():
            cells = [" ".join(cell.split()).replace("|", r"\|") for cell in (assignment, *row)]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
