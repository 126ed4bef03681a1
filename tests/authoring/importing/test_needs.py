import json

import pytest

from autograder.authoring.importing.nbgrader_format import read_nbgrader
from autograder.authoring.importing.needs import find_needs

BESIDE = ["a.csv", "data/b.csv", "data/labels.csv", "graded/grades.csv", "out.csv", "src/tools.py", "key.py"]
HIDDEN = "--- test t 1\n# BEGIN HIDDEN TESTS\n"
HIDDEN += "import key\nopen('data/labels.csv'), open('out.csv')\n# END HIDDEN TESTS"


@pytest.mark.parametrize(
    ("code", "given"),
    [
        ("open('./a.csv'); print('graded')", ["a.csv"]),
        ("open(os.path.join(here, 'data', 'b.csv'))", ["data/b.csv"]),
        ("glob.glob('data/*.csv')", ["data/b.csv"]),
        ("DATA_DIR = 'data'", ["data/b.csv"]),
        ("sys.path.append('src'); import tools", ["src/tools.py"]),
    ],
)
def test_students_get_what_the_cells_read_and_nothing_that_is_hidden_or_written(
    tmp_path, notebook, code, given
):
    for name in BESIDE:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")
    cells = json.loads(notebook(f"--- code\n{code}\n--- answer\ntable.to_csv('out.csv')\n{HIDDEN}"))["cells"]
    needs = find_needs(read_nbgrader(cells, tmp_path), tmp_path / "hw.ipynb", [])
    assert (needs.files, needs.private_files) == (given, ["data/labels.csv", "key.py"])
