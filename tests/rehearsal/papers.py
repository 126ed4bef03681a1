"""The files that people write during the term: the instructor's, the students' and the LMS's."""

import csv
import json
import zipfile

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from . import expected, script
from .script import DUE, POINTS, name_of

FAULTY_CHECK = '''

def test_erm__a_tie(student):
    """handles two hypotheses that tie"""
    index, _ = student.erm(np.array([[0, 0], [1, 1]]), np.array([0, 1]), 1 - np.eye(2))
    require(index in [0], "That is not a minimiser.")
'''
_FUNCTIONS = {
    "risk": {
        "empirical_risk(predictions, y, loss)": "float(loss[y, np.ravel(predictions)].mean())",
        "true_risk(h, joint, loss)": "float((joint * loss.T[h]).sum())",
    },
    "bayes": {
        "bayes_classifier(eta, negative)": "np.where(eta >= 0.5, 1, negative)",
        "bayes_error(p_x, eta)": "float(p_x @ np.minimum(eta, 1 - eta))",
    },
    "erm": {
        "erm(predictions, y, loss)": "min(enumerate(loss[y, predictions].mean(1)), "
        "key=lambda p: (p[1], p[0]))"
    },
    "memoriser": {"memorise(X_train, y_train, X)": "((X[:, None] == X_train).all(2) * y_train).max(1)"},
    "least_squares": {
        "polynomial_features(x, degree)": "np.vander(x, degree + 1, increasing=True)",
        "least_squares(Phi, y)": "np.linalg.lstsq(Phi, y, rcond=None)[0]",
    },
    "ridge": {
        "ridge_objective(Phi, y, w, lam)": "np.mean((Phi @ w - y) ** 2) / 2 + lam / 2 * w[1:] @ w[1:]",
        "ridge(Phi, y, lam)": "np.linalg.solve("
        "Phi.T @ Phi + len(y) * lam * np.diag(np.arange(Phi.shape[1]) > 0), Phi.T @ y)",
    },
}
_QUIRKS = {"strict": ("eta >= 0.5", "eta > 0.5"), "last": ("p[0]))", "-p[0]))")}
_LAB = {  # each question's answer, its public test and its hidden one
    "centre": ("sum(values) / len(values)", "centre([1, 3]) == 2", "centre([1, 2, 9]) == 4"),
    "spread": ("max(values) - min(values)", "spread([1, 3]) == 2", "spread([5, -2, 3]) == 7"),
}


def write_sheet(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_class_list(path, people):
    return write_sheet(
        path, ["id", "name", "email"], [(id, name_of(id), f"{id}@example.edu") for id in people]
    )


def write_lab(path):
    """Writes an nbgrader source notebook."""

    def cell(source, id, **flags):
        roles = {"grade": False, "solution": False, "locked": False, "schema_version": 3, "grade_id": id}
        return new_code_cell(source, metadata={"nbgrader": roles | flags})

    cells = [new_markdown_cell("# Summaries")]
    for name, (answer, public, hidden) in _LAB.items():
        solution = f"def {name}(values):\n    ### BEGIN SOLUTION\n    return {answer}\n    ### END SOLUTION"
        tests = f"assert {public}\n### BEGIN HIDDEN TESTS\nassert {hidden}\n### END HIDDEN TESTS"
        cells.append(cell(solution, f"{name}_answer", solution=True))
        cells.append(cell(tests, name, grade=True, locked=True, points=POINTS["lab"][name]))
    nbformat.write(new_notebook(cells=cells), path)


def set_policy(path):
    """Edits grading.yml. The shipped assignments keep only their first questions, to save time."""
    config = yaml.safe_load(path.read_text())
    config["late"] |= {"cutoff_days": expected.CUTOFF_DAYS}
    quiz = {
        "title": "The quiz",
        "topics": ["pac", "linear"],
        "questions": script.QUIZ_QUESTIONS,
        "own_code": 1,
    }
    config["term"] = {
        "slip_days": expected.SLIP_DAYS,
        "slip_days_each": expected.SLIP_DAYS_EACH,
        "drop_lowest": 1,
        "letters": expected.LETTERS,
        "outside": {"exam": {"points": 60, "weight": expected.WEIGHTS["exam"]}},
        "sittings": {"quiz": quiz | {"weight": expected.WEIGHTS["quiz"]}},
    }
    for (name, due), opens in zip(DUE.items(), ("2027-03-01", "2027-03-08", "2027-03-15")):
        own = config["assignments"][name]
        own |= {"opens": opens, "due": f"{due:%Y-%m-%d %H:%M}", "weight": expected.WEIGHTS[name]}
        own["group_size"] = 1 if name == "linear" else 2
        for id in own["questions"].keys() - POINTS[name].keys():
            own["questions"][id]["dropped"] = True
    config["assignments"]["pac"]["written"]["bayes_optimal"]["points"] = script.WRITTEN_POINTS
    config["assignments"]["pac"]["points"] += script.WRITTEN_POINTS
    path.write_text(yaml.safe_dump(config, sort_keys=False))


def files_of(hand_in, handout):
    """Returns a hand-in's files. No two students' code is the same, so each is really graded."""
    signature = f"AUTHOR = '{hand_in.student}, at {hand_in.hours}'"
    if hand_in.assignment == "lab":
        notebook = json.loads(next(handout.rglob("lab.ipynb")).read_text())
        for cell in notebook["cells"]:
            for name, (answer, *_) in _LAB.items():
                if f"def {name}(" in "".join(cell["source"]) and name not in hand_in.skipped:
                    cell["source"] = f"{signature}\ndef {name}(values):\n    return {answer}"
        return {"lab.ipynb": json.dumps(notebook)}
    source = f"import numpy as np\n\n{signature}\n"
    for question in POINTS[hand_in.assignment]:
        for function, answer in _FUNCTIONS[question].items():
            body = "raise NotImplementedError" if question in hand_in.skipped else f"return {answer}"
            source += f"\n\ndef {function}:\n    {body}\n"
    files = {f"{hand_in.assignment}.py": source.replace(*_QUIRKS.get(hand_in.quirk, ("", "")))}
    if hand_in.assignment == "pac":
        steps = " ".join(f"Step {item + 1} holds." for item in hand_in.items)
        files["answers.md"] = f"## No classifier beats Bayes\n\nHere is the proof. {steps}\n"
    return files


def write_download(path, hand_ins):
    """Writes Blackboard's zip of every attempt."""
    with zipfile.ZipFile(path, "w") as archive:
        for one in hand_ins:
            stem = f"Linear_{one.student}_attempt_{one.at:%Y-%m-%d-%H-%M-%S}"
            archive.writestr(f"{stem}.txt", f"Name: {name_of(one.student)} ({one.student})\n")
            for name, text in files_of(one, None).items():
                archive.writestr(f"{stem}_{name}", text)
    return path


def write_grade_centre(path):
    """Writes Blackboard's sheet, with a column of groups added."""
    teams = {id: f"Team {number}" for number, group in enumerate(script.GROUPS["linear"]) for id in group}
    header = ["Last Name", "First Name", "Username", "group", "Course total [Total Pts: 100] |7"]
    rows = [
        (*name_of(id).split()[::-1], id, teams.get(id), "") for id in script.STUDENTS if id != script.DROPS
    ]
    return write_sheet(path, header, rows)
