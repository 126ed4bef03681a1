"""How each known mistake answers the checks, worked out only when a student fails its question."""

import json
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter

from ...checkkit.trusted.evidence import MistakeSignature, diagnose
from ...checkkit.trusted.outcome import Hint, Outcome
from ...course import Assignment
from ...course.variants import Variant, read_variants
from ...files import write_atomic
from ..check_runner import CheckRunner

_KNOWN = TypeAdapter(list[MistakeSignature])


class Mistakes:
    """Workers that share the folder `memo` work each question out once between them."""

    def __init__(self, runner: CheckRunner, memo: Path | None = None) -> None:
        self._runner, self._memo = runner, memo
        self.known: dict[str, list[MistakeSignature]] = {}
        self.hidden: bool | None = None  # false where only public checks are run, and there is no memo

    @cached_property
    def variants(self) -> list[Variant]:
        """Lists the known mistakes, without the fakes."""
        return [variant for variant in read_variants(self._runner.assignment) if variant.hint]

    def hints(self, question: str, outcomes: list[Outcome]) -> list[Hint]:
        """Names the known mistakes that these outcomes match."""
        if all(outcome.status != "failed" for outcome in outcomes):
            return []
        if question not in self.known:
            self.known[question] = self._recall(question)
        return diagnose(outcomes, self.known[question], self._runner.rules.questions[question].functions)

    def _recall(self, question: str) -> list[MistakeSignature]:
        if self._memo is None:
            return self.work_out(question, self.hidden)
        path = self._memo / f"{question}.json"
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file():
                write_atomic(path, _KNOWN.dump_json(self.work_out(question)))
        return _KNOWN.validate_json(path.read_bytes())

    def work_out(self, question: str, hidden: bool | None = None) -> list[MistakeSignature]:
        """Runs each of a question's mistakes through the checks that call its function."""
        runner, known = self._runner, []
        checks = [check for check in runner.suite.checks[question] if hidden in (None, check.hidden)]
        calls: dict[str, list[str]] = {}  # the functions that each check calls when it passes
        for variant in self.variants:
            if variant.question != question:
                continue
            wanted = [c for c in checks if c.name not in calls or variant.function in calls[c.name]]
            with runner.process(runner.code(variant.source)) as process:
                process.shares_checks = True
                outcomes = [runner.run(check, process) for check in wanted]
            calls |= {outcome.check: outcome.functions for outcome in outcomes if outcome.passed}
            answers = {o.check: o.evidence for o in outcomes if variant.function in o.functions}
            known.append(MistakeSignature(Hint(variant.name, variant.function, variant.hint), answers))
        return known


def handout_manifest(assignment: Assignment) -> str:
    """Writes what `check.py` reads: the rules, and each mistake's wrong answers to the public checks."""
    with CheckRunner(assignment, seed="") as runner:
        mistakes = Mistakes(runner)
        known = {question: mistakes.work_out(question, hidden=False) for question in assignment.questions}
    manifest = {
        "rules": asdict(assignment.rules),
        "parameters": runner.suite.parameters,
        "mistakes": {q: [asdict(k) for k in group if any(k.answers.values())] for q, group in known.items()},
    }
    return json.dumps(manifest, indent=1) + "\n"
