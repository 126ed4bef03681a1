"""Runs a submission through every question, and charges for each bug once."""

from ..checking.check_runner import CheckRunner
from ..checkkit.protocol.rules import Code
from ..checkkit.trusted.outcome import Outcome
from ..checkkit.trusted.student_process import StudentProcess
from ..diagnosis.hints import Mistakes
from ..store.results import Attempt


def _all_pass(outcomes: list[Outcome]) -> bool:
    return all(outcome.passed for outcome in outcomes)


class SubmissionRun:
    """One submission's way through the checks."""

    def __init__(self, runner: CheckRunner, mistakes: Mistakes, code: Code) -> None:
        self._runner, self._mistakes, self._code = runner, mistakes, code
        self._questions = runner.rules.questions
        self._public: dict[str, list[Outcome]] = {}
        # Nobody has to write a dropped question's functions, so those are always supplied if need be.
        self._failed = {name for name in self._questions if name not in runner.suite.checks}
        self.notes: list[str] = []

    def attempts(self) -> dict[str, Attempt]:
        with self._runner.process(self._code) as process:
            process.load()
            self.notes, self._skipped = process.notes or [], process.skipped
            # Every public check comes first, so that nothing hidden can be carried into what students see.
            for question in self._runner.suite.checks:
                self._shorten_if_waiting_on_a_loop(question, process)
                self._public[question] = self._runner.run_question(question, process, hidden=False)
            return {question: self._attempt(question, process) for question in self._public}

    def _shorten_if_waiting_on_a_loop(self, question: str, process: StudentProcess) -> None:
        """This costs no point, as the attempt with stand-ins has the full time."""
        if self._runner.assignment.carry_forward:
            process.hurry_if_waiting(question)

    def _attempt(self, question: str, process: StudentProcess) -> Attempt:
        runner, public, needs = self._runner, self._public[question], self._questions[question].needs
        broken = [name for name in needs if name in self._failed]
        supplied = [n for n in broken if runner.assignment.carry_forward or n not in self._public]
        stand_ins = [function for name in supplied for function in self._questions[name].functions]
        if all(outcome.status == "not started" for outcome in public):
            stand_ins = []
        retry = self._retry(question, stand_ins) if stand_ins and not _all_pass(public) else []
        own = []
        if not (retry and _all_pass(retry)):
            self._shorten_if_waiting_on_a_loop(question, process)
            own = public + runner.run_question(question, process, hidden=True)
            if _all_pass(own):
                return Attempt(own, public)
            if stand_ins and not retry:
                retry = self._retry(question, stand_ins)
        self._failed.add(question)
        # A bug inherited from another question could pass for a mistake in this one.
        sure = all(_all_pass(self._public.get(name, [])) for name in needs)
        public_hints = self._mistakes.hints(question, public) if sure else []
        if retry and runner.worth(retry) >= runner.worth(own):
            known = [n for n in supplied if n not in self._public or not _all_pass(self._public[n])]
            told = [f for name in known for f in self._questions[name].functions if not _all_pass(public)]
            return Attempt(
                retry, public, self._mistakes.hints(question, retry), public_hints, stand_ins, told
            )
        return Attempt(own, public, [] if broken else self._mistakes.hints(question, own), public_hints)

    def _retry(self, question: str, stand_ins: list[str]) -> list[Outcome]:
        """A new process, which has seen no hidden input and is never asked the stand-ins' own checks."""
        with self._runner.process(self._code, stand_ins) as process:
            process.skipped = self._skipped
            return self._runner.run_question(question, process)
