import ast
import os
import random
import subprocess
import sys

import pytest

from autograder.checkkit.protocol.rules import Code
from autograder.course import Course
from autograder.course.stubs import make_stub
from autograder.intake.records import Student
from autograder.integrity.fingerprints import MOST_LINES, GivenCode
from autograder.integrity.similarity import MOST_LEADS, SimilaritySearch

FORMS = ["({} + {})", "np.dot({}, {})", "{} * {}", "max({}, {})", "{} / {}", "{} - {}"]
ATOMS = ["x", "len(x)", "1", "2", "x.shape[0]", "x[i]", "x.T", "-x", "abs(x)"]


def program(seed, lines=30):
    rng = random.Random(seed)

    def term(depth):
        return rng.choice(FORMS).format(term(depth - 1), term(depth - 1)) if depth else rng.choice(ATOMS)

    return "".join(f"y = {term(2)}\n" for _ in range(lines))


def findings(sources, others=20, stub="", groups=None, common=""):
    search = SimilaritySearch(GivenCode([stub]))
    for id, source in ({f"other{n}": common + program(n) for n in range(others)} | sources).items():
        code = source if isinstance(source, Code) else Code("a.py", source)
        search.add(Student(id, group=(groups or {}).get(id, "")), code)
    return search.findings()


def pairs(found):
    return [set(lead.students) for lead in found.leads]


def test_unrelated_work_gives_no_lead():
    found = findings({}, others=100)
    assert (found.compared, found.leads, found.same_code) == (100, [], [])


def test_names_comments_strings_and_layout_hide_nothing():
    original = program("a") + "print('a # b')\n"
    disguised = '"""Mine.\nAll mine."""\n' + program("a").replace("y = ", "größe=").replace(
        "\n", " # it's\r\n\r\n"
    )
    assert findings({"a": original, "b": disguised + 'print(\n"c")'}).same_code == [["a", "b"]]


def test_a_whole_copy_ranks_above_a_partial_one():
    found = findings(
        {
            "a": program("a"),
            "half": program("a", 15) + program("half", 15),
            "b": program("b"),
            "whole": program("padding") + program("b"),
        }
    )
    assert pairs(found) == [{"b", "whole"}, {"a", "half"}]
    assert found.leads[0].overlap > 0.95
    assert found.leads[1].overlap == pytest.approx(0.5, abs=0.1)


def test_a_copy_in_a_helper_module_is_found():
    moved = Code("a.py", "from helpers import *", {"helpers.py": program("a")})
    assert pairs(findings({"a": program("a"), "b": moved})) == [{"a", "b"}]


def test_every_member_of_a_ring_is_listed():
    ring = {f"ring{n}": program("source") + program(f"edit{n}", 2) for n in range(7)}
    assert set().union(*pairs(findings(ring))) == set(ring)


def test_the_same_code_is_listed_however_many_have_it():
    copies = {f"copy{n}": program("leak") for n in range(80)}
    assert findings(copies).same_code == [list(copies)]


@pytest.mark.parametrize("layout", [str, lambda text: text.replace(" ", "")])
def test_the_stub_does_not_count(layout):
    stub = program("stub", 100)
    own = {"a": program("a"), "b": program("b"), "untouched": "", "also untouched": ""}
    found = findings({id: layout(stub) + text for id, text in own.items()}, stub=stub)
    assert (found.leads, found.same_code) == ([], [])


def test_what_the_whole_class_wrote_does_not_count():
    assert findings({}, common=program("lecture", 100)).leads == []


def test_short_answers_are_not_compared():
    found = findings({"a": program("a", 2), "b": program("a", 2)}, others=0)
    assert (found.compared, found.same_code) == (0, [])


@pytest.mark.parametrize("extra", ["", "print(1)\n"])
def test_group_members_are_never_paired(extra):
    found = findings({"a": program("a"), "b": program("a") + extra}, groups={"a": "G", "b": "G"})
    assert (found.leads, found.same_code) == ([], [])


def test_a_group_is_paired_once_with_an_outsider():
    sources = {"a": program("a"), "b": program("a"), "G": program("a"), "d": program("a") + "print(1)\n"}
    found = findings(sources, groups={"a": "G", "b": "G"})
    assert (found.same_code, pairs(found)) == ([["a", "G"]], [{"a", "d"}])


def test_leads_past_the_limit_are_counted():
    copies = {f"{n}{end}": program(f"p{n}") + end for n in range(MOST_LEADS + 3) for end in ("", "pass")}
    found = findings(copies)
    assert (len(found.leads), found.unlisted) == (MOST_LEADS, 3)


def test_the_marked_lines_are_the_shared_ones():
    source = "# first\n" + program("own", 10) + program("a", 20)
    (lead,) = findings({"a": program("a"), "b": source}).leads
    marked = GivenCode([]).own_code(Code("b.py", source)).lines_with(lead.shared)
    assert marked == {(0, line) for line in range(12, 32)}


def test_huge_and_broken_files_are_cut_short():
    own = GivenCode([]).own_code(Code("a.py", "'''\0\ud800" + "(" * 10**6 + "\n" + "x = 1\n" * 10**4))
    assert len(own.lines) == MOST_LINES
    assert len(own.text) < 10**4


@pytest.mark.parametrize("assignment", Course.find().assignments(), ids=lambda assignment: assignment.id)
def test_a_shuffled_reference_is_the_only_lead_among_the_valid_solutions(assignment):
    sources = {path.stem: path.read_text(encoding="utf-8") for path in assignment.alternative_paths}
    tree = ast.parse(reference := assignment.solution_path.read_text(encoding="utf-8"))
    tree.body.reverse()
    sources |= {"reference": reference, "copy": ast.unparse(tree)}
    assert pairs(findings(sources, others=0, stub=make_stub(assignment))) == [{"reference", "copy"}]


def test_fingerprints_are_the_same_in_every_process_and_need_no_matplotlib():
    script = (
        "import sys; from autograder.reports.fingerprints import Code, GivenCode; handout = GivenCode([]);"
        "print(handout.fingerprints(handout.own_code(Code('a.py', sys.argv[1]))));"
        "assert 'matplotlib' not in sys.modules"
    )
    command = [sys.executable, "-c", script, program("a")]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": s}) for s in "12")
    assert first == second


def test_the_order_of_functions_hides_nothing():
    functions = [f"def f{n}(x):\n    {program(n, lines=1)}" for n in range(20)]
    found = findings({"a": "".join(functions), "b": "".join(reversed(functions))})
    assert found.same_code == [["a", "b"]]
