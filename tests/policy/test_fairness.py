"""Properties that any student may expect of their grades and their total."""

from datetime import UTC, datetime, timedelta
from itertools import combinations
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from autograder.course import Course
from autograder.course.config import CourseConfig
from autograder.lms.grades import OutgoingGrade
from autograder.policy.attempts import Attempt
from autograder.policy.decisions import Accommodation, Decision, Extension, Mark
from autograder.policy.final_grade import final_grade
from autograder.policy.inputs import ClassInputs, GradeInputs, Submitter
from autograder.policy.late import SlipDays, days_late
from autograder.policy.results import ResultSummary
from autograder.policy.totals import TermCell, TermRow, cell_of, letter_for, letter_range, totalled
from autograder.reports.term_report import shown_total

START = datetime(2025, 1, 10, 23, 59, tzinfo=UTC)
IDS = ["a", "b", "c", "d"]
quick = settings(max_examples=120, derandomize=True, database=None, deadline=None)
policies = st.fixed_dictionaries(
    {
        "weights": st.lists(st.sampled_from([0.5, 1, 2, 5]), min_size=4, max_size=4),
        "drop_lowest": st.integers(0, 3),
        "slip_days": st.integers(0, 3),
        "cutoff_days": st.none() | st.integers(0, 4),
    }
)
# For each assignment: nothing, or the code's points, the written mark and the hours past the due date.
hand_ins = st.tuples(st.integers(0, 80), st.integers(0, 20), st.sampled_from([-5, 1, 30, 60, 130]))
terms = st.lists(st.none() | hand_ins, min_size=4, max_size=4)
places = st.integers(0, 3)


def due(place):
    return START + timedelta(weeks=2 * place)


def course_with(policy, later=(0, 0)):
    assignments = {
        id: {
            "title": id,
            "points": 100,
            "weight": weight,
            "due": due(place) + timedelta(days=later[1] * (place == later[0])),
            "questions": {"code": {"title": "", "points": 80, "functions": ["f"]}},
            "written": {"why": {"title": "", "points": 20}},
        }
        for place, (id, weight) in enumerate(zip(IDS, policy["weights"]))
    }
    term = {key: policy[key] for key in ("drop_lowest", "slip_days")} | {
        "letters": {"A": 90, "B": 66.667, "F": 0}
    }
    late = {"percent_per_day": 15, "cutoff_days": policy["cutoff_days"]}
    return Course(Path(), CourseConfig(course="", late=late, term=term, assignments=assignments))


def row_for(course, work, decided=None, collected_at=None):
    """`work` may also be "empty", and a mark may be None."""
    slip_days = SlipDays(*[course.config.term.slip_days] * 2)
    cells, student = {}, Submitter("ann")
    for place, (assignment, own) in enumerate(zip(course.assignments(), work)):
        attempts, results, values = [], [], list((decided or {}).get(place, []))
        if own:
            code, mark, hours = (0, None, 30) if own == "empty" else own
            time = due(place) + timedelta(hours=hours)
            attempts = [
                Attempt(1, time, submitted_at=time, answers={"why": "" if own == "empty" else "text"})
            ]
            results = [ResultSummary(1, time, {"code": code}, status="empty" if own == "empty" else "graded")]
            values += [] if mark is None else [Mark("why", points=mark)]
        decisions = {
            (v.kind, v.key): Decision(
                "ann", v.kind, v.key, v, "", START, "", "ann", len(attempts), len(attempts)
            )
            for v in values
        }
        common = ClassInputs(assignment, collected_at=collected_at)
        grade = final_grade(
            GradeInputs(common, student, student, attempts, results, decisions, {}, []), slip_days
        )
        cells[assignment.id], slip_days = cell_of(grade, assignment.config.weight), grade.slip_days_after
    return totalled(TermRow("ann", "", [], cells), course)


def spent(row):
    return [cell.grade.lateness.slip_days for cell in row.cells.values()]


def with_one(work, place, own):
    return [own if other == place else kept for other, kept in enumerate(work)]


@quick
@given(policies, terms, places, hand_ins, st.integers(1, 20))
def test_more_points_never_lower_a_total(policy, work, place, own, more):
    course, better = course_with(policy), (min(own[0] + more, 80), *own[1:])
    before, after = (row_for(course, with_one(work, place, one)) for one in (own, better))
    assume(spent(before) == spent(after))
    assert after.total >= before.total


@quick
@given(
    policies, terms, places, hand_ins, st.integers(1, 5), st.sampled_from(["days", "date", "all term", "due"])
)
def test_more_time_never_lowers_a_total(policy, work, place, own, days, how):
    work = with_one(work, place, own)
    before = row_for(course_with(policy), work)
    decided = {
        "days": {place: [Extension(days=days)]},
        "date": {place: [Extension(until=due(place) + timedelta(days=days - 3))]},
        "all term": dict.fromkeys(range(4), [Accommodation(extension_days=days)]),
    }
    after = row_for(course_with(policy, (place, days * (how == "due"))), work, decided.get(how))
    assume(all(new <= old for old, new in zip(spent(before), spent(after))))
    assert after.total >= before.total and not after.held


@quick
@given(policies, terms, places, st.booleans())
def test_an_empty_hand_in_is_never_worse_than_none(policy, work, place, joined_late):
    decided = {place: [Accommodation(added=due(place))]} if joined_late else {}
    none, empty = (
        row_for(course_with(policy), with_one(work, place, own), decided) for own in (None, "empty")
    )
    assert (empty.total, empty.letter) == (none.total, none.letter)


@quick
@given(policies, terms, places, st.sampled_from([None, "empty"]))
def test_work_that_is_not_due_is_no_zero(policy, work, place, own):
    row = row_for(
        course_with(policy), with_one(work, place, own), collected_at=due(place) - timedelta(hours=1)
    )
    assert row.cells[IDS[place]].final_score is None and row.held and not row.letter


@quick
@given(policies, terms, places, st.integers(0, 80))
def test_unmarked_work_is_no_zero(policy, work, place, code):
    row = row_for(course_with(policy), with_one(work, place, (code, None, -5)))
    cell = row.cells[IDS[place]]
    assert (cell.final_score, cell.grade.final_score, cell.out_of) == (None, None, 80) and row.held


@quick
@given(policies, st.lists(st.integers(0, 100), min_size=5, max_size=5))
def test_no_other_choice_of_what_to_drop_gives_more(policy, scores):
    weights = dict(zip(IDS, policy["weights"])) | {"exam": 3}
    cells = {id: TermCell("counted", score, 100, weights[id]) for id, score in zip(weights, scores)}

    def without(dropped):
        kept = [cell for id, cell in cells.items() if id not in dropped]
        return sum(cell.weight * cell.score for cell in kept) / sum(cell.weight for cell in kept)

    best = max(map(without, [(), *combinations(IDS, policy["drop_lowest"])]))
    assert abs(totalled(TermRow("", "", [], cells), course_with(policy)).total - best) < 1e-4


@quick
@given(policies, st.sampled_from([90, 66.667]), st.integers(-120, 120), st.sampled_from([10, 100, 1000]))
def test_a_total_as_shown_and_as_exported_earns_its_letter(policy, bound, steps, maximum):
    course, total = course_with(policy), round(bound + steps / 10_000, 4)
    exported = OutgoingGrade("", "", [], total, 100, letter_range=letter_range(total, course)).scaled(maximum)
    for number in (float(shown_total(total, course)), round(100 * float(exported) / maximum, 6)):
        assert letter_for(number, course) == letter_for(total, course) and abs(number - total) <= 0.1


def test_a_due_time_of_23_59_lasts_to_the_end_of_that_minute():
    assignment = course_with(
        {"weights": [1], "drop_lowest": 0, "slip_days": 0, "cutoff_days": None}
    ).assignment("a")
    seconds = (30, 59.5, 60, 86_400 + 30, 86_400 + 60)
    assert [days_late(assignment, START + timedelta(seconds=s), START) for s in seconds] == [0, 0, 1, 1, 2]
