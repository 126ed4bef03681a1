"""Runs a submission through every question, and charges for each bug once."""

from ..checkkit.protocol.rules import Code
from ..checkkit.trusted.outcome import Hint
from ..checkkit.trusted.student_process import StudentProcess
from ..policy.results import QuestionOutcome
from .check_runner import CheckRunner
from .diagnosis.hints import Mistakes
from .otter_runs import FileRun, OtterFiles


class SubmissionRun:
    """One submission's way through otter's test files, but for the questions whose outcome is `known`."""

    def __init__(
        self,
        runner: CheckRunner,
        files: OtterFiles,
        mistakes: Mistakes,
        code: Code,
        known: dict[str, QuestionOutcome],
    ) -> None:
        self._runner = runner
        self._files = files
        self._mistakes = mistakes
        self._code = code
        self._questions = runner.rules.questions
        self._public: dict[str, FileRun] = {}
        self._passed_in_public = {name: all(o.passed for o in own.public) for name, own in known.items()}
        self._to_run = [name for name in runner.suite.checks if name not in known]
        self.skipped: dict[str, str] = {}  # the top-level statements met, and why any was skipped
        # Nobody has to write a dropped question's functions, so those are always supplied if need be.
        self._failed = {name for name in self._questions if name not in runner.suite.checks}
        self._failed |= {
            n for n, own in known.items() if own.stand_ins or not all(o.passed for o in own.checks)
        }
        self.notes: list[str] = []
        self.counted: dict[str, FileRun] = {}  # for each question, the run that gives its score

    def attempts(self) -> dict[str, QuestionOutcome]:
        """Grades every question, in order."""
        with self._runner.process(self._code) as process:
            process.shares_checks = True
            process.load()
            self.notes = process.notes or []
            self.skipped = process.skipped
            # Every public check comes first, so that nothing hidden can be carried into what students see.
            for question in self._to_run:
                self._public[question] = self._run_own_code(question, process, hidden=False)
                self._passed_in_public[question] = self._public[question].passed
            return {question: self._attempt(question, process) for question in self._public}

    def _attempt(self, question: str, process: StudentProcess) -> QuestionOutcome:
        own, retry = self._run(question, process)
        counted = self.counted[question] = _choose(own, retry)
        if counted is own and own.passed:
            return QuestionOutcome(checks=own.outcomes, public=self._public[question].outcomes)
        self._failed.add(question)
        return self._disclose(question, counted, carried=counted is retry)

    def _run(self, question: str, process: StudentProcess) -> tuple[FileRun | None, FileRun | None]:
        """Runs the file on the student's own code and with stand-ins, each only if it could count."""
        public, stand_ins = self._public[question], self._stand_ins(question)
        retry = None
        if stand_ins and not public.passed:
            retry = self._run_with_stand_ins(question, stand_ins)
            if retry.passed:
                return None, retry
        own = public + self._run_own_code(question, process, hidden=True)
        if stand_ins and retry is None and not own.passed:
            retry = self._run_with_stand_ins(question, stand_ins)
        return own, retry

    def _run_own_code(self, question: str, process: StudentProcess, hidden: bool) -> FileRun:
        """Runs half of the file, in a shorter time if a function that it depends on has timed out.

        The shorter time costs no point, as the run with stand-ins has the full time.
        """
        if self._runner.assignment.carry_forward:
            process.hurry_if_waiting(question)
        return self._files.run(question, process, hidden)

    def _run_with_stand_ins(self, question: str, stand_ins: list[str]) -> FileRun:
        """Runs the file in a new process, which has seen no hidden input and gets no other question."""
        with self._runner.process(self._code, stand_ins) as process:
            process.shares_checks = True
            process.skipped = self.skipped
            return self._files.run(question, process)

    def _supplied(self, question: str) -> list[str]:
        """Lists the failed or dropped questions whose functions the reference may supply to this one."""
        broken = [name for name in self._questions[question].needs if name in self._failed]
        if self._runner.assignment.carry_forward:
            return broken
        return [name for name in broken if name not in self._runner.suite.checks]

    def _stand_ins(self, question: str) -> list[str]:
        # A check of `predict` may stop at a `fit` that is not started, which a stand-in would mend.
        own, public = self._questions[question].functions, self._public[question].outcomes
        if all(o.status == "not started" and set(o.functions[-1:]) <= set(own) for o in public):
            return []
        return self._functions_of(self._supplied(question))

    def _functions_of(self, questions: list[str]) -> list[str]:
        return [function for name in questions for function in self._questions[name].functions]

    def _disclose(self, question: str, counted: FileRun, carried: bool) -> QuestionOutcome:
        """Adds the hints, and sets apart what the public checks alone account for."""
        public = self._public[question]
        hints: list[Hint] = []
        public_hints: list[Hint] = []
        # A bug inherited from another question could pass for a mistake in this one.
        needs = self._questions[question].needs
        if all(self._passed_in_public.get(name, True) for name in needs):
            public_hints = self._mistakes.hints(question, public.outcomes)
        if carried or self._failed.isdisjoint(needs):
            hints = self._mistakes.hints(question, counted.outcomes)
        return QuestionOutcome(
            checks=counted.outcomes,
            public=public.outcomes,
            hints=hints,
            public_hints=public_hints,
            stand_ins=self._stand_ins(question) if carried else [],
            public_stand_ins=self._public_stand_ins(question) if carried else [],
        )

    def _public_stand_ins(self, question: str) -> list[str]:
        """Lists the stand-ins that can be named without telling of a hidden failure."""
        if self._public[question].passed:
            return []
        supplied = self._supplied(question)
        return self._functions_of([n for n in supplied if not self._passed_in_public.get(n)])


def _choose(own: FileRun | None, retry: FileRun | None) -> FileRun:
    """Chooses the run that counts: the better one, and in a tie the one with stand-ins."""
    return max((run for run in (retry, own) if run is not None), key=lambda run: run.score)
