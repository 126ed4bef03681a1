"""The trials: right answers, the stub, known mistakes, fakes and mutants."""

from importlib.util import decode_source

from ..checkkit.trusted.evidence import MistakeSignature, diagnose
from ..checkkit.trusted.outcome import Hint, Outcome
from ..course.stubs import make_stub
from ..course.variants import Variant, read_variants
from ..grading.grader import Grader
from ..intake.records import Work
from ..store.results import Result
from .fakes import fakes
from .findings import MUTANT_TARGET, Findings
from .mutants import Mutant, mutants


class Trials:
    def __init__(self, grader: Grader) -> None:
        self.grader, self.assignment, self.found = grader, grader.assignment, Findings()
        self.where = ""  # names the seed, when it is not the course's own
        self._faulty: set[str] = set()

    def right_answers(self) -> None:
        paths = dict.fromkeys(self.assignment.alternative_paths, "alternatives")
        if not paths:
            self.found.problems.append(
                f"Add a right answer under solutions/alternatives/{self.assignment.id}/."
            )
        for path, claim in ({self.assignment.solution_path: "reference"} | paths).items():
            name = str(path.relative_to(self.assignment.course.root))
            result = self._grade(name, decode_source(path.read_bytes()))
            self.grader.reference.learning = False
            lost = [o for q in result.questions.values() for o in q.attempt.checks if not o.passed]
            details = "".join(f"\n  {o.check}: {_indented(o.message)}" for o in lost[:4])
            fix = "Fix it, or the check if the answer is right."
            self.found.claim(claim, not lost, f"{name} scores {result.score:g}{self.where}. {fix}{details}")

    def stub(self) -> None:
        result = self._grade("the stub", make_stub(self.assignment))
        passed = [o.check for q in result.questions.values() for o in q.attempt.checks if o.passed]
        self.found.claim(
            "stub", not passed, f"The stub passes {', '.join(passed)}. Make those call its work."
        )

    def mistakes(self) -> None:
        """Each is graded as a whole submission, to show what it costs other questions."""
        if not self.grader.mistakes.variants:
            self.found.problems.append(f"Add a known mistake to solutions/mistakes/{self.assignment.id}.py.")
        for variant in self.grader.mistakes.variants:
            questions = self._grade(_label(variant), variant.source).questions
            own = questions.pop(variant.question)
            self._judge(variant, own.score < own.max_score, own.attempt.hints)
            for name, question in (questions | {variant.question: own}).items():
                for hint in {*question.attempt.hints, *question.attempt.public_hints}:
                    if hint.text != variant.hint:
                        self.found.wrong_hint(
                            f"{_label(variant)} draws the hint of {hint.mistake} on '{name}'. Add a public "
                            "check, or an input, on which they differ."
                        )
            if self.assignment.carry_forward:
                lost = [name for name, question in questions.items() if question.score < question.max_score]
                first = [o for name in lost for o in questions[name].attempt.checks if not o.passed][:1]
                self.found.claim(
                    "cost once",
                    not lost,
                    f"{_label(variant)} also costs {', '.join(lost)}. List '{variant.question}' under their "
                    "depends_on, and see that they work with a stand-in."
                    + "".join(f"\n  {o.check}: {_indented(o.message)}" for o in first),
                )

    def mistakes_briefly(self) -> None:
        """Each on its own question only."""
        variants = {variant.name: variant for variant in self.grader.mistakes.variants}
        for question, rules in self.assignment.questions.items():
            known = self.grader.mistakes.work_out(question)
            for one in known:
                hints = diagnose(_as_outcomes(one), known, rules.functions)
                self._judge(variants[one.hint.mistake], any(one.answers.values()), hints)

    def _judge(self, variant: Variant, caught: bool, hints: list[Hint]) -> None:
        if caught:
            problem = (
                f"{_label(variant)} does not draw its hint{self.where}. It answers as another mistake "
                "does, or differently on each run. Add an input that tells them apart, or merge them."
            )
        else:
            problem = (
                f"{_label(variant)} loses no point on '{variant.question}'{self.where}. Add a check for it."
            )
        self.found.claim("mistakes", caught and variant.hint in [hint.text for hint in hints], problem)

    def fakes(self) -> None:
        written = [variant for variant in read_variants(self.assignment) if not variant.hint]
        for question, rules in self.assignment.questions.items():
            trials = [
                (name, source, rules.functions) for name, source in fakes(self.grader, question).items()
            ]
            trials += [(v.name, v.source, [v.function]) for v in written if v.question == question]
            for name, source, functions in trials:
                with self.grader.process(self.grader.code(source)) as process:
                    outcomes = self.grader.run_question(question, process, hidden=True)
                self._watch_for_faults(f"the fake '{name}'", outcomes)
                passed = [o.check for o in outcomes if o.passed and set(o.functions) & set(functions)]
                problem = f"The fake '{name}' passes {', '.join(passed)}{self.where}."
                self.found.claim("fakes", not passed, f"{problem} Add a case that it gets wrong.")

    def mutants(self) -> None:
        for mutant in mutants(self.assignment):
            label = f"solutions/{self.assignment.id}.py:{mutant.line}: {mutant.change}"
            caught = any(self._catches(question, mutant, label) for question in mutant.questions)
            self.found.claim("mutants", caught)
            if not caught:
                self.found.survivors.append(label)
        if self.found.held["mutants"] < MUTANT_TARGET * self.found.tried["mutants"]:
            self.found.problems.append(
                f"Fewer than {MUTANT_TARGET:.0%} of mutants are caught. Add checks that the survivors fail."
            )

    def _catches(self, question: str, mutant: Mutant, label: str) -> bool:
        """Stops at the first failure, unless the public checks drew a hint that the hidden ones can test."""
        grader = self.grader
        with grader.process(grader.code(mutant.source)) as process:
            outcomes = grader.run_question(question, process, hidden=False)
            early = grader.mistakes.hints(question, outcomes)
            for check in grader.suite.checks[question][len(outcomes) :]:
                if early or all(outcome.passed for outcome in outcomes):
                    outcomes.append(grader.run(check, process))
        self._watch_for_faults(f"the mutant {label}", outcomes)
        for hint in set(early) - set(grader.mistakes.hints(question, outcomes) if early else []):
            self.found.wrong_hint(
                f"The mutant {label} draws the hint of {hint.mistake} from the public checks, but differs "
                "from that mistake on the hidden ones. Add a public input on which they differ."
            )
        return any(outcome.status in ("failed", "not started") for outcome in outcomes)

    def _grade(self, name: str, source: str) -> Result:
        result = self.grader.grade(Work(self.grader.code(source)))
        for question in result.questions.values():
            self._watch_for_faults(name, question.attempt.checks + question.attempt.public)
        return result

    def _watch_for_faults(self, name: str, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.status == "error" and outcome.check not in self._faulty:
                self._faulty.add(outcome.check)
                self.found.problems.append(
                    f"{outcome.check} itself breaks on {name}{self.where}. Pass answers through number, "
                    f"array, integers or parts before using them.\n    {_indented(outcome.message)}"
                )


def _as_outcomes(known: MistakeSignature) -> list[Outcome]:
    return [
        Outcome(check, "", True, "failed" if evidence else "passed", evidence=evidence)
        for check, evidence in known.answers.items()
    ]


def _label(variant: Variant) -> str:
    return f"The mistake {variant.name} (line {variant.line})"


def _indented(text: str) -> str:
    return text.strip().replace("\n", "\n    ")
