import copy
import random

import pytest

from autograder.similarity.profiles import GivenWork

pytestmark = pytest.mark.exhaustive

SORT, KEEP = "rows = sorted(rows)", "rows = [row for row in rows if row <= limit]"


def code(text):
    return {"cell_type": "code", "metadata": {}, "source": text}


def index(cells, text):
    return next(number for number, cell in enumerate(cells) if text in cell["source"])


def test_each_test_cell_is_a_question_and_manual_cells_are_written_ones(nbgrader):
    assignment = nbgrader.assignment
    assert [(n, q.points) for n, q in assignment.questions.items()] == [
        ("sort", 2),
        ("keep", 3),
        ("values", 2),
        ("reuse", 1),
    ]
    assert [(name, q.points) for name, q in assignment.written.items()] == [("why", 2), ("style", 1)]
    assert (nbgrader.report.faults, nbgrader.lost(), list(assignment.files)) == ([], {}, ["tools.py"])
    handout = str(nbgrader.cells(solved=False))
    assert not any(secret in handout for secret in ("sorted", "total, 5", "One mark", "no difference"))
    assert "One mark for names." in assignment.written_path.read_text()


def test_each_test_sees_the_variables_at_its_own_place(nbgrader):
    assert nbgrader.lost((KEEP, "rows = [1, 1, 1]")) == {"keep": 3}
    assert nbgrader.lost((KEEP, "rows = [5]")) == {"keep": 3}


def test_a_cell_that_ends_in_a_number_earns_that_many_points(nbgrader):
    assert nbgrader.lost(("double(square(x))", "square(x)")) == {"values": 1}


def test_a_test_can_take_away_a_function_that_another_calls(nbgrader):
    assert nbgrader.lost(("double(square(x))", "2 * x * x")) == {"reuse": 1}


def test_edits_to_tests_and_locked_cells_are_undone(nbgrader):
    assert nbgrader.lost((SORT, "pass"), ("assert_equal(rows, [1, 2, 2, 3])", "pass"))["sort"] == 2
    assert nbgrader.lost((SORT, "pass"), ("[3, 1, 2, 2]", "[1, 2, 2, 3]"))["sort"] == 2


def without_tests(cells):
    return [cell for cell in cells if not cell["metadata"].get("nbgrader", {}).get("grade")]


def without_metadata(cells):
    return [{"cell_type": cell["cell_type"], "metadata": {}, "source": cell["source"]} for cell in cells]


def without_prose(cells):
    return [cell for cell in cells if cell["cell_type"] == "code"]


def split(cells):
    at = index(cells, KEEP)
    halves = [
        cells[at] | {"source": "kept = [r for r in rows if r <= limit]"},
        cells[at] | {"source": "rows = kept"},
    ]
    return [*cells[:at], *halves, *cells[at + 1 :]]


def a_test_copied_above(cells):
    at = index(cells, "assert len(rows)")
    return [*cells[:3], copy.deepcopy(cells[at]), *cells[3:]]


def a_test_moved_above_its_answer(cells):
    at = index(cells, SORT)
    return [*cells[:at], cells[at + 1], cells[at], *cells[at + 2 :]]


def questions_reordered(cells):
    start, end = index(cells, "Write two"), index(cells, "Why sort")
    return [*cells[:3], *cells[start:end], *cells[3:start], *cells[end:]]


def answer_retyped_in_a_new_cell(cells):
    at = index(cells, SORT)
    return [*cells[:at], code("rows.sort()"), *cells[at + 1 :]]


def answer_made_a_text_cell(cells):
    return [cell | {"cell_type": "markdown"} if SORT in cell["source"] else cell for cell in cells]


MANGLINGS = [
    without_tests,
    without_metadata,
    without_prose,
    split,
    a_test_copied_above,
    a_test_moved_above_its_answer,
    questions_reordered,
    answer_retyped_in_a_new_cell,
    answer_made_a_text_cell,
]


@pytest.mark.parametrize("mangle", MANGLINGS)
def test_right_work_keeps_its_points_however_the_cells_are_arranged(nbgrader, mangle):
    assert nbgrader.lost(cells=mangle(nbgrader.cells())) == {}


def test_several_changes_together_neither_lose_nor_gain_points(nbgrader):
    rng = random.Random(0)
    for _ in range(12):
        cells = rng.choice([split, questions_reordered, answer_retyped_in_a_new_cell])(
            nbgrader.cells(("double(square(x))", "square(x)"))
        )
        for mangle in (without_tests, without_metadata, without_prose):
            cells = mangle(cells) if rng.random() < 0.5 else cells
        for _ in range(3):
            cells.insert(rng.randrange(len(cells)), code(rng.choice(["print(rows)", "oops", ""])))
        assert nbgrader.lost(cells=cells) == {"values": 1}, [cell["source"] for cell in cells]


def test_answers_that_only_set_variables_are_compared_for_similarity(nbgrader):
    given = GivenWork.of(nbgrader.assignment)
    own = "order = np.argsort(np.array(rows) * 2.5 - 1)\nrows = [rows[i] for i in order.tolist()]"
    first, renamed, other = (
        given.profile(nbgrader.work(nbgrader.cells((SORT, text))), "code")
        for text in (own, own.replace("order", "places"), SORT)
    )
    assert first.digest == renamed.digest != other.digest
