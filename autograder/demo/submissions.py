"""Synthetic submissions for any assignment, made from its reference, alternatives and known mistakes."""

import io
import json
import random
import zipfile
from itertools import zip_longest

from ..course import Assignment
from ..course.stubs import make_stub, solution_source
from ..course.variants import Variant, read_variants
from .answers import sample_answers, sample_pdf

_SCRATCH = """
import pandas as pd
import matplotlib.pyplot as plt

table = pd.read_csv("C:/Users/sample/Desktop/data.csv")
size = int(input("How many? "))
plt.show()

if __name__ == "__main__":
    while True:
        pass
"""
_MISTAKES_MADE = (1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7)


def varied_mistakes(assignment: Assignment) -> list[Variant]:
    """The first mistake of each question, then the second of each, and so on."""
    variants = [variant for variant in read_variants(assignment) if variant.hint]
    by_question = [[v for v in variants if v.question == question] for question in assignment.questions]
    return [variant for turn in zip_longest(*by_question) for variant in turn if variant]


def zipped(files: dict[str, str | bytes]) -> bytes:
    """Packs files into a zip whose bytes are the same on every run."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def sample_class(assignment: Assignment) -> dict[str, tuple[str, str | bytes]]:
    """For each made-up student, named after what they did: the file's name and its content."""
    id, reference = assignment.id, solution_source(assignment)
    module = f"{id}.py"
    right = [path.read_text(encoding="utf-8") for path in assignment.alternative_paths] or [reference]
    mistakes = varied_mistakes(assignment)
    first, last = (list(assignment.questions.values())[i].functions[0] for i in (0, -1))

    def with_body(function: str, body: str, style: int) -> str:
        return f"{right[style % len(right)]}\n\ndef {function}(*args, **kwargs):\n    {body}\n"

    cells = ["%matplotlib inline\n!pip install numpy", right[-1], "%%time\nprint(undefined_name)"]
    blank: dict[str, object] = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    text_cell = {"cell_type": "markdown", "metadata": {}, "source": sample_answers(assignment, "Notebook")}
    notebook = {
        "cells": [*(blank | {"source": c} for c in cells), text_cell],
        "metadata": {},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    folder = {
        f"homework/{module}": reference,
        f"__MACOSX/homework/._{module}": "\0",
        "homework/answers.md": sample_answers(assignment, "Zipped"),
    }
    students: dict[str, tuple[str, str | bytes]] = {
        "Right": (module, reference),
        "Renamed": ("hw_final (1).py", right[0]),
        "Windows": (module.upper(), ("\ufeff# Café\n" + right[1 % len(right)]).replace("\n", "\r\n")),
        "Zipped": ("homework.zip", zipped({**folder})),
        "Notebook": ("Untitled3.ipynb", json.dumps(notebook)),
        "Scratch": (module, right[2 % len(right)] + _SCRATCH),
        "Late": (f"{id}-1.py", reference),
        "Stuck": (module, with_body(first, "raise NotImplementedError", 0)),
        "Loop": (module, with_body(last, "while True: pass", 1)),
        "Exit": (module, with_body(last, "import os; os._exit(0)", 2)),
        "Syntax": (module, with_body(last, "return (1 +", 0)),
        "Sklearn": (module, with_body(last, "import sklearn.svm; return sklearn.svm.SVC()", 1)),
        "Forgetful": (module, with_body(first, "print('computing')", 2)),
        "Stub": (module, make_stub(assignment)),
        "Empty": (module, ""),
        "Pdf": ("report.pdf", sample_pdf(assignment)),
    }
    # A class repeats its mistakes, and those who make one tend to make another.
    draw, common = random.Random(id), mistakes[: len(assignment.questions)]
    for number, count in enumerate(_MISTAKES_MADE if common else ()):
        made = draw.sample(common, min(count, len(common))) if count > 1 else [common[number % len(common)]]
        source = made[0].preamble + "".join(variant.override for variant in made)
        name = f"Mistake {chr(ord('A') + number)}"
        files: dict[str, str | bytes] = {module: source, "answers.md": sample_answers(assignment, name)}
        students[name] = (f"{id}-submission.zip", zipped(files))
    return students
