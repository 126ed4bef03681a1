"""Otter's test files, and the scores that otter gives. The batch and the bundle use the same files."""

from typing import Any

from ..course.suite import Suite
from ..store.results import Attempt

Verdicts = dict[str, str | None]  # for each check, why it failed or None


def otter_test_files(suite: Suite) -> dict[str, str]:
    """For each question, a function-style test file with one case for each check."""
    files = {}
    for question, checks in suite.checks.items():
        parts = [f"from otter.test_files import test_case\n\nOK_FORMAT = False\nname = {question!r}\n"]
        for check in checks:
            points = suite.points[check.name]
            parts.append(
                f"\n@test_case(name={check.title!r}, points={points!r}, hidden={check.hidden})\n"
                f"def {check.name}(verdicts):\n"
                f"    failure = verdicts[{check.name!r}]\n"
                "    assert failure is None, failure\n"
            )
        files[question] = "\n".join(parts)
    return files


def verdicts(attempts: dict[str, Attempt]) -> Verdicts:
    return {o.check: None if o.passed else o.status for attempt in attempts.values() for o in attempt.checks}


class Scorer:
    def __init__(self, suite: Suite) -> None:
        from otter.test_files import ExceptionTestFile  # takes two seconds, so only when scoring

        files = otter_test_files(suite)
        self._files = [
            ExceptionTestFile.from_string(text, f"tests/{name}.py") for name, text in files.items()
        ]

    def __call__(self, attempts: dict[str, Attempt]) -> Any:
        """Otter's `GradingResults`, good until the next call."""
        from otter.test_files import GradingResults

        names = {"verdicts": verdicts(attempts)}
        for file in self._files:
            file.run(names)
        return GradingResults(self._files)
