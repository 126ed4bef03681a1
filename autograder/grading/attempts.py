"""Runs a submission through every question, and charges for each bug once."""

from ..checkkit.outcome import Outcome
from ..checkkit.rules import Code
from ..checkkit.subject import Subject
from .bench import Bench
from .hints import Mistakes
from .results import Attempt


def _all_pass(outcomes: list[Outcome]) -> bool:
    return all(outcome.passed for outcome in outcomes)


class Sitting:
    """One submission's way through the checks."""

    def __init__(self, bench: Bench, mistakes: Mistakes, code: Code) -> None:
        self._bench, self._mistakes, self._code = bench, mistakes, code
        self._questions = bench.rules.questions
        self._public: dict[str, list[Outcome]] = {}
        # Nobody has to write a dropped question's functions, so those are always supplied if need be.
        self._failed = {name for name in self._questions if name not in bench.suite.checks}
        self.notes: list[str] = []

    def attempts(self) -> dict[str, Attempt]:
        with self._bench.subject(self._code) as subject:
            subject.load()
            self.notes, self._skipped = subject.notes or [], subject.skipped
            # Every public check comes first, so that nothing hidden can be carried into what students see.
            for question in self._bench.suite.checks:
                self._shorten_if_waiting_on_a_loop(question, subject)
                self._public[question] = self._bench.run_question(question, subject, hidden=False)
            return {question: self._attempt(question, subject) for question in self._public}

    def _shorten_if_waiting_on_a_loop(self, question: str, subject: Subject) -> None:
        """This costs no point, as the attempt with stand-ins has the full time."""
        if self._bench.assignment.carry_forward:
            subject.hurry_if_waiting(question)

    def _attempt(self, question: str, subject: Subject) -> Attempt:
        bench, public, needs = self._bench, self._public[question], self._questions[question].needs
        broken = [name for name in needs if name in self._failed]
        supplied = [n for n in broken if bench.assignment.carry_forward or n not in self._public]
        stand_ins = [function for name in supplied for function in self._questions[name].functions]
        if all(outcome.status == "not started" for outcome in public):
            stand_ins = []
        retry = self._retry(question, stand_ins) if stand_ins and not _all_pass(public) else []
        own = []
        if not (retry and _all_pass(retry)):
            self._shorten_if_waiting_on_a_loop(question, subject)
            own = public + bench.run_question(question, subject, hidden=True)
            if _all_pass(own):
                return Attempt(own, public)
            if stand_ins and not retry:
                retry = self._retry(question, stand_ins)
        self._failed.add(question)
        # A bug inherited from another question could pass for a mistake in this one.
        sure = all(_all_pass(self._public.get(name, [])) for name in needs)
        public_hints = self._mistakes.hints(question, public) if sure else []
        if retry and bench.worth(retry) >= bench.worth(own):
            known = [n for n in supplied if n not in self._public or not _all_pass(self._public[n])]
            told = [f for name in known for f in self._questions[name].functions if not _all_pass(public)]
            return Attempt(
                retry, public, self._mistakes.hints(question, retry), public_hints, stand_ins, told
            )
        return Attempt(own, public, [] if broken else self._mistakes.hints(question, own), public_hints)

    def _retry(self, question: str, stand_ins: list[str]) -> list[Outcome]:
        """A new process, which has seen no hidden input and is never asked the stand-ins' own checks."""
        with self._bench.subject(self._code, stand_ins) as subject:
            subject.skipped = self._skipped
            return self._bench.run_question(question, subject)
