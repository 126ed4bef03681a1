"""A student's own grade in plain words, for their page and their results.json. It tells no staff's reason."""

from typing import Any

from ..checkkit.trusted.wording import points
from ..course import Assignment
from ..policy.grade import NOT_GRADED, Grade, QuestionGrade
from ..policy.late import lateness_notes
from ..text import count_of


def standing(assignment: Assignment, grade: Grade, released: bool) -> list[str]:
    """Says whether the grade is excused, held, set by staff, late or unfinished."""
    if grade.excused:
        return [
            "You are excused from this assignment, so it does not count towards your term.",
            *_slip_days(grade),
        ]
    lines = list(grade.origin)
    causes = {flag.kind for flag in grade.flags if flag.holds}
    if causes == {NOT_GRADED}:
        lines.append("This work is waiting to be graded with the latest checks.")
    elif causes and (released or grade.status in ("needs review", NOT_GRADED)):  # or it tells of a hidden one
        lines.append("This work is held for review. Staff will look at it, and it has no score until then.")
    if released and grade.overridden:
        lines.append(f"Staff set your score to {points(grade.score or 0)}. {grade.student_message}".strip())
    if not grade.overridden:
        lines += _lateness(assignment, grade)
    if released and grade.unmarked:
        waiting = sum(grade.breakdown[name].max_points for name in grade.unmarked)
        lines.append(
            f"Written answers worth {points(waiting)} points are not marked yet, so your score may rise."
        )
    decided = any(part.source != "none" for part in grade.breakdown.values())
    if released and decided and not grade.submission and not grade.overridden:
        lines.append("Nothing was handed in, so your score is what staff gave for each question.")
    return lines + _slip_days(grade)


def _lateness(assignment: Assignment, grade: Grade) -> list[str]:
    lines = lateness_notes(grade.lateness, assignment)
    if grade.lateness.days:
        lines[-1] = f"{'That submission' if grade.shares else 'Your work'} was {lines[-1]}"
    if any(flag.kind == "lateness" for flag in grade.flags):
        lines.append("Your work may have been late. Staff will check.")
    return lines


def _slip_days(grade: Grade) -> list[str]:
    left = grade.lateness.slip_days_left
    return [] if left is None else [f"You have {count_of(left, 'slip day')} left after this assignment."]


def staff_decision(part: QuestionGrade | None) -> str:
    """Says that staff set or raised a question's score, if they did."""
    if part is None or part.source not in ("override", "credit"):
        return ""
    verb = "set" if part.source == "override" else "raised"
    checks = "" if part.automatic is None else f" The checks gave {points(part.automatic)}."
    return f"Staff {verb} this score to {points(part.points or 0)}.{checks} {part.student_message}".strip()


def rubric_lines(part: QuestionGrade) -> list[tuple[str, str, bool]]:
    """Lists the rubric's items, their marks and whether each was given. Deductions show only if given."""
    return [
        (item.text, f"{item.marks:+g}" if item in part.items else f"0 of {item.marks:g}", item in part.items)
        for item in part.rubric or part.items
        if item in part.items or item.marks > 0
    ]


def marks_in_words(part: QuestionGrade) -> str:
    """Says how the rubric's marks became the question's points."""
    if not part.out_of:
        return ""
    given = sum(item.marks for item in part.items) + part.extra
    marks = min(max(given, 0), part.out_of)
    text = f"{points(marks)} of {points(part.out_of)} marks"
    if abs(marks - given) > 1e-6:
        text += f" (the {'least' if given < 0 else 'most'} that an answer can get)"
    if part.max_points and abs(part.max_points - part.out_of) > 1e-6:
        text += f", which is {points(part.points or 0)} of {points(part.max_points)} points"
    return f"{text}."


def written_shown(assignment: Assignment, grade: Grade) -> list[str]:
    """Returns the written questions that carry points, or that staff have said something about."""
    commented = {comment.question for comment in grade.comments}
    return [
        name
        for name, question in assignment.written.items()
        if question.points or name in commented or grade.breakdown[name].source != "none"
    ]


def with_decisions(
    results: dict[str, Any], assignment: Assignment, grade: Grade, released: bool
) -> dict[str, Any]:
    """Puts staff's decisions into a student's results.json, so that it agrees with their page."""
    tests = [_decided(test, grade, released) if "score" in test else test for test in results["tests"]]
    for name in written_shown(assignment, grade):
        part = grade.breakdown[name]
        lines = [
            *(f"{marks}{'' if given else ', missed:'} {text}" for text, marks, given in rubric_lines(part)),
            marks_in_words(part),
        ]
        test = {
            "name": name,
            "number": str(assignment.rules.number(name)),
            "max_score": part.max_points,
            "output": "\n".join(filter(None, lines)) if released else "",
            "output_format": "text",
            "visibility": "visible" if released else "after_published",
            "extra_data": {"diagnosis": [], "suspect_lines": [], "stand_ins": []},
        }
        tests.append(
            test | {"output": "Not marked yet."} if part.points is None else _decided(test, grade, released)
        )
    lines = [results["output"], *standing(assignment, grade, released), *_comments(grade, "", released)]
    return results | {"tests": tests, "output": "\n".join(filter(None, lines))}


def _decided(test: dict[str, Any], grade: Grade, released: bool) -> dict[str, Any]:
    part = grade.breakdown.get(test["name"])
    if part is None or part.points is None:
        return test
    lines = [
        staff_decision(part) if released else "",
        test["output"],
        *_comments(grade, test["name"], released),
    ]
    test = test | {"output": "\n".join(filter(None, lines))}
    if part.source == "checks":
        return test
    return test | {"score": part.points, "status": "passed" if part.points >= part.max_points else "failed"}


def _comments(grade: Grade, question: str, released: bool) -> list[str]:
    return [
        f"Comment on line {comment.line} of {comment.file}: {comment.text}"
        if comment.line
        else f"Comment: {comment.text}"
        for comment in grade.comments
        if released and comment.question == question
    ]
