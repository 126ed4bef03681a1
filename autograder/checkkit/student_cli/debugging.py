"""Runs checks in this very process, where prints, tracebacks and debuggers all work as usual."""

import _thread
import bdb
import contextlib
import re
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from functools import partial
from textwrap import indent

from ..trusted.local import call_locally
from ..trusted.outcome import Outcome
from ..trusted.proxy import Proxy
from ..trusted.runner import Check, generator
from ..trusted.student_process import StudentProcess
from ..trusted.wording import detail
from ..untrusted.environment import reseed
from ..untrusted.loader import Submission
from .handout import Handout

# This process has no memory cap, and would not survive a crash.
_TOO_DANGEROUS = ("ran out of memory", "the Python process", "wrote too much")


def editor_is_debugging() -> bool:
    """Tells whether VS Code's, PyCharm's or Eclipse's debugger started this process."""
    return "pydevd" in sys.modules


def is_safe(outcome: Outcome) -> bool:
    """Tells whether a check with this outcome can be run again outside a process of its own."""
    return not any(words in outcome.message for words in _TOO_DANGEROUS)


def danger_in_loading(process: StudentProcess) -> str:
    """Says why the module cannot be loaded outside a process of its own, or nothing."""
    for note in process.notes or []:
        if "MemoryError" in note:
            return f"{note} Remove that line before debugging, as the debugger has no memory limit."
    return ""


def load_here(handout: Handout, skipped: Mapping[str, str]) -> Submission:
    """Loads the student's code under its real file names, without the statements in `skipped`."""
    on_disk = {name: str(handout.root / path) for name, path in handout.work.paths.items()}
    sys.path.append(str(handout.given))
    reseed()
    submission = Submission(handout.code, handout.rules, lambda key, weight: skipped.get(key, ""), on_disk)
    submission.load()
    return submission


def student_here(submission: Submission, question: str) -> Proxy:
    """Gives the `student` of a check of `question` that calls into this process."""
    if question in submission.rules.questions:
        submission.begin(question)
    else:
        submission.guards.forbidden_now = ()
    reseed()
    return Proxy(partial(call_locally, submission.namespace), rules=submission.rules)


def rerun(handout: Handout, check: Check) -> bool:
    """Runs one check as the grader does, then again in the open. Tells whether it passed."""
    with handout.process() as process:
        outcome = handout.run(check, process)
    if danger := danger_in_loading(process):
        print(danger)
    elif not is_safe(outcome):
        print("This check is not run again here, as it could take this process down too.")
    elif not re.search("has no (function|class) called", outcome.message):
        print(f"Running {check.name}, with your prints and breakpoints:\n")
        seconds = handout.rules.public_seconds if outcome.timed_out else None
        _run_here(load_here(handout, process.skipped), check, seconds)
    print(f"\n{check.question}: {check.title}: {outcome.status}")
    if not outcome.passed:
        text = outcome.message if outcome.status == "error" else detail(outcome)
        print(indent(text.partition("\nYour code printed:")[0] if is_safe(outcome) else text, "  "))
    return outcome.passed


def run_in_editor(handout: Handout, checks: list[Check]) -> bool:
    """Runs checks only here, with no limits, up to the first that fails. Tells whether all passed."""
    print("A debugger is attached, so the checks run in its process and without their limits.\n")
    submission = load_here(handout, {})
    for check in checks:
        error = _run_here(submission, check, None)
        print(f"{check.name}: {'failed' if error else 'passed'}")
        if error:
            print(indent(str(error), "  "))
            return False
    return True


def _run_here(submission: Submission, check: Check, seconds: float | None) -> BaseException | None:
    """Prints the student's part of the traceback if the check ends in an error, and returns the error."""
    case = check.name.removeprefix(check.function_name)
    fixtures = {
        "student": student_here(submission, check.question),
        "rng": generator("", check.body.__name__ + case),
    }
    try:
        with interrupted_after(seconds):
            check.run(fixtures)
    except bdb.BdbQuit as error:
        return error
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and seconds is None:
            raise
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename not in submission.guards.files:
            trace = trace.tb_next
        if trace:
            shown = TimeoutError("it was stopped here") if isinstance(error, KeyboardInterrupt) else error
            traceback.print_exception(type(shown), shown, trace, file=sys.stdout)
        return error
    return None


@contextlib.contextmanager
def interrupted_after(seconds: float | None) -> Iterator[None]:
    """Raises KeyboardInterrupt after so much processor time, so a pause at a breakpoint is free."""
    if seconds is None:
        yield
        return
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as in a background job, which nothing could stop
        signal.signal(signal.SIGINT, signal.default_int_handler)
    done = threading.Event()
    deadline = time.process_time() + seconds

    def watch() -> None:
        while not done.wait(0.1):
            if time.process_time() > deadline:
                return _thread.interrupt_main()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
