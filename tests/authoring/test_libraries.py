"""An assignment's own libraries work in confinement and without it. `make test-libraries` adds PyTorch."""

import pytest

from autograder.course.work import Work
from autograder.grading.grader import Grader

pytestmark = pytest.mark.exhaustive

# For each library: the body of f, an argument, and the rest of a check.
CASES = {
    "pandas": (
        "table = pandas.crosstab(x.g, x.h > 1); str(table); "
        "return x.groupby('g').h.agg(['mean', 'std']), table",
        "pandas.DataFrame({'g': list('aabb'), 'h': [1, 2, 3, 5]})",
        "close(answer[0]['mean'], pandas.Series([1.5, 4], ['a', 'b'])); close(answer[1], [[1, 1], [0, 2]])",
    ),
    "sklearn": (
        "from sklearn import linear_model, model_selection; from sklearn.feature_extraction import text; "
        "search = model_selection.GridSearchCV(linear_model.LogisticRegression(), {'C': [1, 9]}, cv=2); "
        "return search.fit(text.CountVectorizer().fit_transform(x), [0, 0, 1, 1])",
        "['aa', 'aa aa', 'bb', 'bb bb']",
        "close(answer.predict(__import__('scipy.sparse').sparse.eye_array(2).tocsr()), [0, 1])",
    ),
    "torch": (
        "net = torch.nn.Linear(1, 1); step = torch.optim.SGD(net.parameters(), lr=0.1)\n"
        "    for _ in range(300): step.zero_grad(); ((net(x) - 2 * x) ** 2).mean().backward(); step.step()\n"
        "    return net",
        "torch.tensor([[-1.0], [1], [2]])",
        "close(answer(torch.tensor([[5.0]])), [[10]], rtol=1e-3); close(answer.weight, [[2]], rtol=1e-3)",
    ),
}
CONFIG = """
    points: 1
    libraries: [{}]
    limits: {{memory_mb: 1000}}
    questions: {{q: {{title: Q, points: 1, functions: [f]}}}}
"""


@pytest.mark.parametrize("confinement", ["", "unconfined"])
@pytest.mark.parametrize("library", CASES)
def test_a_library_set_for_one_assignment_is_usable(write_course, monkeypatch, library, confinement):
    pytest.importorskip(library)
    monkeypatch.setenv("MLCOURSE_CONFINEMENT", confinement)
    body, argument, rest = CASES[library]
    solution = f"import {library}\n\ndef f(x):\n    # BEGIN SOLUTION\n    {body}\n    # END SOLUTION\n"
    check = f"import {library}\ndef test_q__works(student):\n    answer = student.f({argument})\n    {rest}\n"
    assignment = write_course(CONFIG.format(library), solution, check, check)
    assert library not in assignment.course.config.libraries
    with Grader(assignment, "seed") as grader:
        result = grader.grade(Work(grader.code(solution)))
        assert result.score == 1, (result.notes, result.questions["q"].outcome.checks[0].message)
        other = grader.grade(Work(grader.code("def f(x):\n    import yaml\n    return yaml.dump(x)\n")))
        assert "yaml is not available" in other.questions["q"].outcome.checks[0].message
