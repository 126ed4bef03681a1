"""Expects full marks for the reference with harmless guards added."""

from textwrap import indent

from .guards import Guarded, all_guards, each_guard
from .trials import Trials


def guards_together(trials: Trials) -> None:
    """Grades the reference with every guard at once."""
    if guarded := all_guards(trials.assignment):
        _expect_full_marks(trials, guarded)


def guards_singly(trials: Trials) -> None:
    """Grades the reference with each guard alone, as two of them can cancel."""
    for guarded in each_guard(trials.assignment):
        if guarded.questions:
            _expect_full_marks(trials, guarded)


def _expect_full_marks(trials: Trials, guarded: Guarded) -> None:
    grader = trials.grader
    with grader.process(grader.code(guarded.source)) as process:
        outcomes = [o for question in guarded.questions for o in grader.run_question(question, process)]
    lost = [outcome for outcome in outcomes if outcome.status not in ("passed", "error")]
    details = "".join(f"\n  {o.check}:\n{indent(o.message.strip(), '    ')}" for o in lost[:4])
    problem = (
        f"The reference with {guarded.label} loses points{trials.where}. Loosen the check. If exactness is "
        f"the point, say why in the function's docstring, in a paragraph that starts 'Exact:'.{details}"
    )
    trials.found.claim("guards", not lost, problem)
