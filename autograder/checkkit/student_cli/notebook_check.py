"""`python check.py` in a notebook's handout: runs the saved notebook and its public tests as grading does."""

import argparse
import contextlib
import json
import zipfile
from functools import partial
from pathlib import Path
from textwrap import indent

from ..protocol.rules import Rules
from ..source.gather import Gathered
from ..source.notebook_cells import read_cells
from ..source.notebook_work import gather_notebook
from ..source.places import Layout, lay_out
from ..source.plan import Plan
from ..source.text import NotPython, decode
from ..trusted.course_files import with_files
from ..trusted.notebooks.order import run_notebook
from ..trusted.notebooks.process import NotebookProcess, NotebookTests
from ..trusted.notebooks.surroundings import Surroundings
from ..trusted.outcome import Outcome
from ..trusted.spawn import spawn
from ..trusted.wording import detail, points
from .board import state
from .site import hand_in
from .work import UnreadableFile, own_files, read_file


def check_notebook(root: Path) -> int:
    """Exits 0 when every public test has passed, or when the zip to submit was written."""
    rules = Rules.from_dict(json.loads((root / "checkkit" / "course.json").read_bytes())["rules"])
    plan = Plan.loads((root / "checkkit" / "tests.json").read_bytes())
    questions = [name for name, question in rules.questions.items() if not question.dropped]
    parser = argparse.ArgumentParser(
        "python check.py", description="Runs your saved notebook and its public tests."
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("question", nargs="?", help=f"one of: {', '.join(questions)}; or its number")
    choice.add_argument("--submit", action="store_true", help="check everything, zip it, and hand it in")
    options = parser.parse_args()
    if options.question:
        names = {n: [n, str(rules.number(n)), rules.questions[n].title.lower()] for n in questions}
        if not (questions := [name for name in questions if options.question.lower() in names[name]]):
            parser.error(f"there is no question '{options.question}'. Try: {', '.join(names)}")
    layout, work = _read(root, rules, plan)
    with contextlib.closing(
        Surroundings({n: root / n for n in rules.files if (root / n).is_file()})
    ) as around:
        run = run_notebook(
            [test for test in plan.tests if test.question in questions],
            lambda: NotebookProcess(
                work.code,
                rules,
                lambda: with_files(spawn(rules, root / "checkkit"), root, rules.files),
                NotebookTests(plan, around),
            ),
        )
    outcomes = {q: [run.outcomes[test.name] for test in plan.tests if test.question == q] for q in questions}
    print(_board(rules, plan, outcomes))
    for note in [*work.notes, *work.doubts, *run.process.cell_notes()]:
        print(f"Note: {note}\n")
    for name, own in outcomes.items():
        for outcome in [o for o in own if o.status in ("failed", "error")][: None if options.question else 1]:
            print(f"{name}: {outcome.title}: {outcome.status}\n{indent(detail(outcome), '  ')}\n")
    unfinished = [name for name, own in outcomes.items() if own and state(own) != "passed"]
    if blank := [rules.written[name] for name, text in layout.written.items() if not text]:
        print(f"Warning: there is no written answer to: {', '.join(blank)}.")
    if options.submit:
        return _submit(root, rules, work, unfinished)
    step = (
        f"work on {unfinished[0]}, save the notebook, then: python check.py {unfinished[0]}"
        if unfinished
        else ""
    )
    print(f"Next: {step or 'python check.py' + ('' if options.question else ' --submit')}")
    return 1 if unfinished else 0


def _read(root: Path, rules: Rules, plan: Plan) -> tuple[Layout, Gathered]:
    files = own_files(root)
    notebooks = [name for name in files if name.endswith(".ipynb") and "/" not in name]
    path = notebooks[0] if len(notebooks) == 1 else rules.notebook
    if path not in notebooks:
        raise UnreadableFile(f"There is no {rules.notebook} in {root}. Keep your work in that file.")
    try:
        layout = lay_out(read_cells((root / path).read_bytes()), plan)
    except NotPython as error:
        raise UnreadableFile(f"{path} {error}.") from None
    readers = {name: partial(read_file, root / name) for name in files}
    scripts = {}
    for name in [name for name in files if name.endswith(".py") and name != "check.py"]:
        with contextlib.suppress(NotPython):
            scripts[name] = decode(readers[name]() or b"")
    return layout, gather_notebook(path, layout, scripts, readers, rules)


def _board(rules: Rules, plan: Plan, outcomes: dict[str, list[Outcome]]) -> str:
    width = max([len("question"), *map(len, outcomes)])
    lines = [
        rules.title,
        "",
        f"      {'question':{width}}  {'status':12} checks  public points  still hidden",
    ]
    worth = {test.name: test.points for test in plan.tests}
    totals = [0.0, 0.0, 0.0]
    for name, own in outcomes.items():
        seen = sum(worth[outcome.check] for outcome in own)
        row = [sum(o.share * worth[o.check] for o in own), seen, max(rules.questions[name].points - seen, 0)]
        totals = [total + part for total, part in zip(totals, row)]
        status, checks = (
            (state(own), f"{sum(o.passed for o in own)}/{len(own)}") if own else ("all hidden", "-")
        )
        shown = f"{points(row[0])} of {points(seen)}" if seen else "-"
        lines.append(
            f"  {rules.number(name):2}. {name:{width}}  {status:12} {checks:>6}  "
            f"{shown:>13}  {points(row[2]):>12}"
        )
    earned, public, hidden = map(points, totals)
    return "\n".join(
        [*lines, "", f"{earned} of {public} public points. {hidden} points are still hidden.", ""]
    )


def _submit(root: Path, rules: Rules, work: Gathered, unfinished: list[str]) -> int:
    target, names = root / f"{rules.module}-submission.zip", list(dict.fromkeys(work.paths.values()))
    try:
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name in names:
                archive.write(root / name, name)
    except OSError as error:
        raise UnreadableFile(
            f"{target.name} could not be written ({error}). Close it, and try again."
        ) from None
    if unfinished:
        print(f"Warning: not yet passing their public checks: {', '.join(unfinished)}.")
    print(f"Wrote {target.name}, with {', '.join(names)} as last saved.", end=" ")
    return hand_in(root, target)
