"""The trials: right answers, the stub, known mistakes, fakes and mutants."""

import ast
import math
from importlib.util import decode_source
from typing import Any

from ...checkkit.trusted.evidence import MistakeSignature, diagnose
from ...checkkit.trusted.outcome import Hint, Outcome
from ...course.stubs import definitions, make_stub
from ...course.variants import Variant, read_variants, read_waivers
from ...course.work import Work
from ...policy.results import Result
from .fakes import fakes
from .findings import MUTANT_TARGET, Findings
from .gaps import RELATES, only_relates
from .guidance import Guidance
from .kind_trials import try_kinds
from .mutants import Mutant, mutants
from .trial_grader import TrialGrader, in_brief

_PUBLIC_SECONDS = 1


class Trials:
    """Grades answers whose worth is known, and notes in `found` where the checks disagree."""

    def __init__(self, grader: TrialGrader) -> None:
        self.grader = grader
        self.assignment = grader.assignment
        self.found = Findings()
        self._variants = read_variants(self.assignment)
        self._of_reference: dict[str, list[Outcome]] = {}
        self.where = ""  # names the seed, when it is not the course's own
        self._guidance = Guidance(self.assignment, {v.question for v in self._variants if v.hint})
        self._faulty: set[str] = set()

    def right_answers(self) -> None:
        """Requires full marks of the reference and of every alternative."""
        paths = dict.fromkeys(self.assignment.alternative_paths, "alternatives")
        overrides = [variant for variant in self._variants if variant.kind == "alternative"]
        if not paths and not overrides and not self.assignment.only:
            self.found.problems.append(
                f"Add a right answer under solutions/alternatives/{self.assignment.id}/."
            )
        for path, claim in ({self.assignment.solution_path: "reference"} | paths).items():
            name = str(path.relative_to(self.assignment.course.root))
            source = decode_source(path.read_bytes())
            result = self._grade(name, source)
            self.grader.reference.learning = False
            outcomes = {key: question.outcome.checks for key, question in result.questions.items()}
            if claim == "reference":
                self._of_reference = outcomes
            tried = [outcome for key in self._attempted(source) for outcome in outcomes[key]]
            self._claim_right(claim, f"{name} scores {result.score:g}", tried)
        for variant in overrides:
            tried, _ = self.grader.try_question(variant.question, variant.source)
            self._watch_for_faults(_label(variant), tried)
            self._claim_right("alternatives", f"{_label(variant)} loses points", tried)

    def _attempted(self, source: str) -> list[str]:
        """Lists the questions that a module must get right. It may leave out short answers and open tasks."""
        try:
            defined = definitions(ast.parse(source))
        except SyntaxError:
            return list(self.assignment.questions)
        return [
            name
            for name, question in self.assignment.questions.items()
            if (question.part == "code" and not self.grader.rules.questions[name].form_only)
            or any(function in defined for function in question.functions)
        ]

    def _claim_right(self, claim: str, what: str, outcomes: list[Outcome]) -> None:
        details = "".join(f"\n  {o.check}: {_indented(o.message)}" for o in _lost(outcomes)[:4])
        fix = "Fix it, or the check if the answer is right."
        self.found.claim(claim, not details, f"{what}{self.where}. {fix}{details}")

    def stub(self) -> None:
        """Requires the stub to pass nothing."""
        result = self._grade("the stub", make_stub(self.assignment))
        passed = [o.check for q in result.questions.values() for o in q.outcome.checks if o.passed]
        self.found.claim(
            "stub", not passed, f"The stub passes {', '.join(passed)}. Make those call its work."
        )

    def mistakes(self) -> None:
        """Grades each known mistake as a whole submission, to show what it costs other questions."""
        if not self.grader.mistakes.variants:
            file = f"solutions/mistakes/{self.assignment.id}.py"
            self.found.advice.append(f"Add a known mistake to {file}. Until then the mutants are your guide.")
        for variant in self.grader.mistakes.variants:
            spared = self.grader.out_of_reach(variant.function)
            self.grader.settled = {o.check: o for name in spared for o in self._of_reference.get(name, [])}
            questions = self._grade(_label(variant), variant.source).questions
            self.grader.settled = {}
            own = questions.pop(variant.question)
            self._judge(variant, bool(_lost(own.outcome.checks)), own.outcome.hints)
            if _lost(own.outcome.checks):
                self._require_a_warning(variant, bool(_lost(own.outcome.public)))
            for name, question in (questions | {variant.question: own}).items():
                for hint in {*question.outcome.hints, *question.outcome.public_hints}:
                    if hint.text != variant.hint:
                        self.found.wrong_hint(
                            f"{_label(variant)} draws the hint of {hint.mistake} on '{name}'. Add a public "
                            "check, or an input, on which they differ."
                        )
            if self.assignment.carry_forward and questions:
                lost = [name for name, question in questions.items() if _lost(question.outcome.checks)]
                first = [o for name in lost for o in questions[name].outcome.checks if not o.passed][:1]
                self.found.claim(
                    "cost once",
                    not lost,
                    f"{_label(variant)} also costs {', '.join(lost)}. List '{variant.question}' under their "
                    "depends_on, and see that they work with a stand-in."
                    + "".join(f"\n  {o.check}: {_indented(o.message)}" for o in first),
                )

    def _require_a_warning(self, variant: Variant, fails_in_public: bool) -> None:
        """Requires a public check to fail a mistake, unless a verdict would give a short answer away."""
        if self.grader.rules.questions[variant.question].form_only:
            return
        if not variant.hidden_only:
            self.found.claim(
                "public",
                fails_in_public,
                f"{_label(variant)} passes every public check, so a student would learn of it only after the "
                f"deadline. Add a public check of '{variant.question}' that it fails; with @weight(0) it "
                'moves no points. If none can, say why in the mistake\'s hidden_only="...".',
            )
        elif fails_in_public:
            self.found.problems.append(f"{_label(variant)} fails a public check. Remove its hidden_only.")
        else:
            self.found.waived.append(f"{_label(variant)} passes in public. {variant.hidden_only}")

    def quick_in_public(self) -> None:
        """Advises on public checks that keep a student with a right answer waiting."""
        grader, seconds = self.grader, {}
        with grader.process(grader.solution) as process:
            process.load()
            for question in grader.suite.checks:
                before = process.seconds_spent
                grader.run_question(question, process, hidden=False)
                seconds[question] = process.seconds_spent - before
        if (total := sum(seconds.values())) > _PUBLIC_SECONDS:
            self.found.advice.append(
                f"The reference takes {total:.1f} s on the public checks, most of all on "
                f"'{max(seconds, key=seconds.__getitem__)}'. Students run them often: keep them under "
                f"{_PUBLIC_SECONDS} s."
            )

    def mistakes_briefly(self) -> None:
        """Tries each known mistake on its own question only."""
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
        """Requires answers that learn nothing to earn no hidden point."""
        written = [variant for variant in self._variants if variant.kind == "fake"]
        for question, rules in self.assignment.questions.items():
            trials = [
                (name, source, rules.functions) for name, source in fakes(self.grader, question).items()
            ]
            automatic = [name for name, _, _ in trials]
            trials += [(v.name, v.source, [v.function]) for v in written if v.question == question]
            for name, source, functions in trials:
                outcomes, answers = self.grader.try_question(question, source, hidden=True)
                self._watch_for_faults(f"the fake '{name}'", outcomes)
                passed = [o.check for o in outcomes if o.share and set(o.functions) & set(functions)]
                if passed and name in automatic and self._is_the_reference_answer(question, answers):
                    continue
                problem = f"The fake '{name}' passes {', '.join(passed)}{self.where}."
                if only_relates(outcomes) and name in automatic:
                    self.found.advice += [f"{problem} {RELATES}"] * (not self.where)
                    continue
                fix = "Raise the baseline." if rules.measure else "Add a case that it gets wrong."
                self.found.claim("fakes", not passed, f"{problem} {fix}")

    def _is_the_reference_answer(self, question: str, answers: list[Any]) -> bool:
        """A short answer may well be a constant, which a fake then hits."""
        if not self.grader.rules.questions[question].form_only:
            return False
        _, right = self.grader.try_question(question, self.grader.solution.source, hidden=True)
        return in_brief(answers) == in_brief(right)

    def kinds(self) -> None:
        """Tries what is particular to short answers, plots and vectorised code."""
        try_kinds(self.grader, self._variants, self.found)

    def mutants(self) -> None:
        """Requires the checks to notice nearly every small change to the reference."""
        waivers = {(w.function, *w.change.split()): w for w in read_waivers(self.assignment)}
        unused = dict(waivers)
        for mutant in mutants(self.assignment):
            label = f"solutions/{self.assignment.id}.py:{mutant.line}: {mutant.change}"
            caught = any(self._catches(question, mutant, label) for question in mutant.questions)
            if not caught and (key := (mutant.function, *mutant.change.split())) in waivers:
                unused.pop(key, None)
                self.found.waived.append(f"{label}. {waivers[key].reason}")
                continue
            self.found.claim("mutants", caught)
            if not caught:
                self.found.survivors.append(f"{label}  (in {mutant.function})" if mutant.function else label)
        for waiver in [] if self.assignment.only else unused.values():
            self.found.problems.append(
                f"No survivor in {waiver.function} is '{waiver.change}'. Correct or remove that waiver, on "
                f"line {waiver.line} of solutions/mistakes/{self.assignment.id}.py."
            )
        self.found.advice += self._guidance.advice()
        held, tried = self.found.held["mutants"], self.found.tried["mutants"]
        too_few = held < MUTANT_TARGET * tried
        if too_few and self.assignment.only:  # one question has too few mutants for a share to be fair
            self.found.advice.append("Read the survivors, and add a check for each that is a wrong answer.")
        elif too_few:
            self.found.problems.append(
                f"Fewer than {MUTANT_TARGET:.0%} of mutants are caught. Add checks that fail at least "
                f"{math.ceil(MUTANT_TARGET * tried) - held} of the survivors. If a line is not for checks to "
                "judge, such as a figure's size or style, move it outside the solution markers, so that "
                "students are given it."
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
        self._guidance.note(question, mutant, outcomes)
        for hint in set(early) - set(grader.mistakes.hints(question, outcomes) if early else []):
            self.found.wrong_hint(
                f"The mutant {label} draws the hint of {hint.mistake} from the public checks, but differs "
                "from that mistake on the hidden ones. Add a public input on which they differ."
            )
        return any(outcome.status in ("failed", "not started") for outcome in outcomes)

    def _grade(self, name: str, source: str) -> Result:
        result = self.grader.grade(Work(self.grader.code(source)))
        for question in result.questions.values():
            self._watch_for_faults(name, question.outcome.checks + question.outcome.public)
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


def _lost(outcomes: list[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if not outcome.passed]


def _label(variant: Variant) -> str:
    return f"The {variant.kind} {variant.name} (line {variant.line})"


def _indented(text: str) -> str:
    return text.strip().replace("\n", "\n    ")
