"""Shares the trials among processes, and gathers what they find."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from ...course import Assignment
from ..sample import leftovers
from .findings import Findings
from .gaps import gaps
from .guard_trials import guards_singly, guards_together
from .imported import advise
from .problems import prove_problems
from .trial_grader import TrialGrader
from .trials import Trials

_SEEDS_PER_JOB = 10
_NOT_IN_TRIALS = {"readme", "explore", "written"}


@dataclass(frozen=True)
class Job:
    """A share of the trials, for one process."""

    assignment: Assignment
    part: str  # "answers", "problems", "mutants", "seeds", "right answers" or "notebook"
    seeds: range = range(0)


def verify(
    assignments: list[Assignment],
    seeds: int,
    jobs: int,
    answers: bool,
    mutants: bool,
    wrong_on_all_seeds: bool,
) -> Iterator[tuple[Assignment, Findings]]:
    """Runs the trials, and yields what they find for each assignment in turn.

    The course's seed is the first of `seeds`. Mutants, the stub and carrying forward use only it.
    """
    others = range(2, seeds + 1)
    plan: list[list[Job]] = []
    for assignment in assignments:
        if assignment.is_notebook:
            plan.append([Job(assignment, "notebook")])
            continue
        if leftovers(assignment).keys() - _NOT_IN_TRIALS:
            plan.append([])  # every trial would fail, and none would say why
            continue
        own = [Job(assignment, "answers"), Job(assignment, "problems")] if answers else []
        if mutants:
            own.append(Job(assignment, "mutants"))
        part = "seeds" if wrong_on_all_seeds else "right answers"
        starts = range(0, len(others) if answers else 0, _SEEDS_PER_JOB)
        plan.append(own + [Job(assignment, part, others[i : i + _SEEDS_PER_JOB]) for i in starts])
    with ProcessPoolExecutor(jobs) as pool:
        everything = [job for own in plan for job in own]
        results = pool.map(_run, everything) if jobs > 1 else map(_run, everything)
        for assignment, own in zip(assignments, plan):
            found = _before_trials(assignment)
            for _ in own:
                found.add(next(results))
            yield assignment, found


def _before_trials(assignment: Assignment) -> Findings:
    """Finds what needs no grading. While single questions are tried, the handout's files can wait."""
    found = Findings(advice=assignment.advice())
    for kind, text in leftovers(assignment).items():
        can_wait = assignment.only and kind in _NOT_IN_TRIALS
        (found.advice if can_wait else found.problems).append(text)
    return found


def _run(job: Job) -> Findings:
    if job.part == "problems":
        return prove_problems(job.assignment)
    if job.part == "notebook":
        return advise(job.assignment)
    seed = job.assignment.course.seed
    with TrialGrader(job.assignment.with_practice(), seed) as grader:
        trials = Trials(grader)
        if job.part == "mutants":
            if failed := grader.warm_up():
                trials.found.problems.append(
                    f"Mutants were not tried: the reference fails {', '.join(failed)}."
                )
            else:
                guards_singly(trials)
                trials.mutants()
        elif job.part == "answers":
            trials.right_answers()
            guards_together(trials)
            trials.quick_in_public()
            trials.found.advice += gaps(grader)
            trials.stub()
            trials.mistakes()
            trials.fakes()
            trials.kinds()
        for number in job.seeds:
            grader.reseed(f"{seed}/{number}")
            trials.where = f" (with the seed '<seed>/{number}')"
            trials.right_answers()
            guards_together(trials)
            if job.part == "seeds":
                trials.mistakes_briefly()
                trials.fakes()
        return trials.found
