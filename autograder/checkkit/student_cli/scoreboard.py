"""`python check.py`: the public checks, question by question."""

import argparse
import difflib
import io
import sys
from pathlib import Path
from textwrap import fill, indent

from ..trusted.listing import Listing
from ..trusted.outcome import Outcome
from ..trusted.wording import detail
from .board import board, state
from .debugging import editor_is_debugging, rerun, run_in_editor
from .handout import Handout
from .notebook_check import check_notebook
from .site import hand_in
from .submit import report_submission, write_submission
from .trace import CloserLook, look_closer, trace_lines
from .work import UnreadableFile


def main() -> int:
    """Runs the checks. Exits 0 when all but practice have passed, or when the zip to submit was written."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    root = Path(__file__).absolute().parents[2]
    try:
        return check_notebook(root) if (root / "checkkit" / "tests.json").is_file() else _check_module(root)
    except UnreadableFile as error:
        print(error)
        return 1


def _check_module(root: Path) -> int:
    handout = Handout(root)
    parser = argparse.ArgumentParser(
        prog="python check.py", description="Runs the public checks on your work."
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "question",
        nargs="?",
        help=f"one of: {', '.join(handout.questions)}; or one check's name, to see your prints and traceback",
    )
    choice.add_argument("--submit", action="store_true", help="check everything, zip it, and hand it in")
    choice.add_argument(
        "--trace", metavar="QUESTION", help="show your variables line by line, on a small case"
    )
    options = parser.parse_args()
    options.question = options.question or options.trace
    return _act(handout, parser, options)


def _act(handout: Handout, parser: argparse.ArgumentParser, options: argparse.Namespace) -> int:
    wanted = list(handout.questions)
    if (
        options.question
        and not options.trace
        and ("__" in options.question or options.question.startswith("test_"))
    ):
        return _one_check(handout, parser, options.question)
    if options.question:
        names = {f.lower(): name for name, q in handout.questions.items() for f in q.functions}
        names |= {str(handout.rules.number(name)): name for name in wanted}
        names |= {name: name for name in wanted}
        if (asked := options.question.lower()) in handout.dropped:
            parser.error(f"'{asked}' is dropped, and is not graded. Try: {', '.join(wanted)}")
        if asked not in names:
            guess = [names[name] for name in difflib.get_close_matches(asked, names, n=1)]
            parser.error(f"there is no question '{options.question}'. Try: {', '.join(guess or wanted)}")
        wanted = [names[asked]]
    if options.trace:
        return _trace(handout, wanted[0])
    if options.submit:
        archive = write_submission(handout)
    elif editor_is_debugging():
        return 0 if run_in_editor(handout, [c for c in handout.checks if c.question in wanted]) else 1
    outcomes, notes = _run(handout, wanted)
    print(board(handout, {name: outcomes[name] for name in wanted}))
    for note in notes:
        _print_paragraph(f"Note: {note}")
    unfinished = [name for name in wanted if state(outcomes[name]) != "passed"]
    for name in unfinished:
        if state(outcomes[name]) == "failed":
            _print_failures(handout, name, outcomes, everything=bool(options.question))
            if name == unfinished[0] and not options.submit and not _waiting_for(handout, name, outcomes):
                _print_closer_look(look_closer(handout, name, outcomes[name]))
                print(f"  To see your variables line by line: python check.py --trace {name}\n")
    required = [name for name in unfinished if not handout.questions[name].practice]
    if options.submit:
        report_submission(handout, archive, required)
        return hand_in(handout.root, archive)
    if options.question:
        required = unfinished
    print(_next_step(handout, required, outcomes, bool(options.question)))
    return 1 if required else 0


def _one_check(handout: Handout, parser: argparse.ArgumentParser, name: str) -> int:
    checks = {check.name: check for check in handout.checks if check.question in handout.questions}
    name = "test_" + name.rpartition("::")[2].removeprefix("test_")  # also as pytest prints it
    named = [check for check in checks.values() if name in (check.name, check.function_name)]
    if not named:
        guesses = difflib.get_close_matches(name, checks, cutoff=0)
        parser.error(f"there is no check '{name}'. Try: {', '.join(guesses)}")
    if editor_is_debugging():
        return 0 if run_in_editor(handout, named) else 1
    check = named[0]
    if len(named) > 1:
        with handout.process() as process:
            check = next((case for case in named if not handout.run(case, process).passed), check)
    if rerun(handout, check):
        print(f"\nNext: python check.py {check.question}, for all of its checks.")
        return 0
    print(f"\nNext: add print() or breakpoint() to {handout.code.filename}, then: {_command(check.name)}")
    return 1


def _trace(handout: Handout, name: str) -> int:
    outcomes, notes = _run(handout, [name])
    if state(outcomes[name]) == "not started":
        print(f"{name} is not written yet, so there is nothing to trace.")
    else:
        look = look_closer(handout, name, outcomes[name])
        outcome = look.observed.outcome
        print(
            f"{name}: {outcome.title}: {outcome.status}\n{indent(detail(outcome), '  ')}".rstrip(), end="\n\n"
        )
        _print_closer_look(look)
        print(f"Your code on {'the small case' if look.case else 'that check'}:\n")
        print(
            "\n".join(trace_lines(Listing(handout.code), look.seen)) or "  None of its lines ran.", end="\n\n"
        )
    for note in notes:
        _print_paragraph(f"Note: {note}")
    unfinished = [] if state(outcomes[name]) == "passed" else [name]
    print(_next_step(handout, unfinished, outcomes, one=True))
    return 1 if unfinished else 0


def _print_closer_look(look: CloserLook) -> None:
    for remark in look.remarks:
        _print_paragraph(f"  {remark}")
    if look.case:
        print(f"  A smaller case that fails in the same way:\n{indent(look.case.text, '    ')}\n")


def _command(check: str) -> str:
    return f'python check.py "{check}"' if "[" in check else f"python check.py {check}"


def _run(handout: Handout, wanted: list[str]) -> tuple[dict[str, list[Outcome]], list[str]]:
    needed = {name for question in wanted for name in (question, *handout.questions[question].needs)}
    outcomes = {}
    with handout.process() as process:
        for name in filter(needed.__contains__, handout.questions):
            process.hurry_if_waiting(name)
            outcomes[name] = handout.run_question(name, process)
        return outcomes, handout.notes(process)


def _print_failures(
    handout: Handout, name: str, outcomes: dict[str, list[Outcome]], everything: bool
) -> None:
    failures = [outcome for outcome in outcomes[name] if outcome.status in ("failed", "error")]
    if waiting := _waiting_for(handout, name, outcomes):
        print(f"{name} may fail only because it builds on {', '.join(waiting)}.\n")
        if not everything:
            return
    for outcome in failures if everything else failures[:1]:
        text = outcome.message if outcome.status == "error" else detail(outcome)
        print(f"{name}: {outcome.title}: {outcome.status}\n{indent(text, '  ')}")
        print(f"  To debug it: {_command(outcome.check)}\n")
    for hint in handout.hints(name, outcomes):
        _print_paragraph(f"  Hint: {hint.text}")
    if note := handout.dropped_note(name):
        _print_paragraph(f"  Note: {note}")


def _print_paragraph(text: str) -> None:
    print(fill(text, 100, subsequent_indent="  "), end="\n\n")


def _waiting_for(handout: Handout, name: str, outcomes: dict[str, list[Outcome]]) -> list[str]:
    return [n for n in handout.questions[name].needs if n in outcomes and state(outcomes[n]) != "passed"]


def _next_step(handout: Handout, unfinished: list[str], outcomes: dict[str, list[Outcome]], one: bool) -> str:
    if not unfinished:
        if one:
            return "Next: python check.py, to see all the questions."
        tasks = "try harder inputs, as the hidden checks do"
        if handout.rules.written:
            tasks += ", and fill in answers.md"
        return f"Next: {tasks}, then: python check.py --submit"
    name = unfinished[0]
    if state(outcomes[name]) == "failed" and (waiting := _waiting_for(handout, name, outcomes)):
        return f"Next: finish {waiting[0]} first: python check.py {waiting[0]}"
    missing = [outcome.functions[-1] for outcome in outcomes[name] if outcome.status == "not started"]
    task = f"fix {name}" if state(outcomes[name]) == "failed" else f"write {missing[0]}"
    return f"Next: {task} in {handout.code.filename}, then: python check.py {name}"
