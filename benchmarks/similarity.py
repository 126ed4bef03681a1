"""Both errors of the search for similar work, and how its time grows.

    python -m benchmarks.similarity [--size 3000] [--programs FOLDER]...

Independent answers are the course's solutions, each left out of the known sources in turn, and those in
`independent/`. All were written by models. `--programs` counts the leads among real programs with no labels.
"""

import argparse
import ast
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

from autograder.checkkit.protocol.rules import Code
from autograder.course import Assignment, Course
from autograder.course.work import Work
from autograder.similarity.profiles import GivenWork, code_part
from autograder.similarity.search import Author, Match, Search

from .disguises import PLAIN, REWRITES, disguised

_KINDS = {"plain": PLAIN, **{f"{d.__name__}, then plain": (d, *PLAIN) for d in REWRITES}}
_KINDS["all of them"] = REWRITES + PLAIN


def search(
    given: GivenWork, known: dict[str, str], students: dict[str, str], assignment: Assignment | None = None
) -> list[Match]:
    """Returns the matches in a class, each source and student given as the text of a module."""
    found = Search("code")
    for title, source in known.items():
        found.add_source(title, given.profile(Work(Code("a.py", source)), "code", is_source=True))
        if assignment and title == assignment.id:
            found.add_source(title, code_part(assignment, source))
    for id, source in students.items():
        found.add(Author(id), given.profile(Work(Code("a.py", source)), "code"))
    return found.matches()


def solutions(assignment: Assignment) -> dict[str, str]:
    """Returns the reference and the alternatives by name."""
    return {p.stem: p.read_text("utf-8") for p in [assignment.solution_path, *assignment.alternative_paths]}


def fresh_answers(assignment: Assignment) -> dict[str, str]:
    """Returns the answers that were written after the search's bars were set."""
    paths = sorted(Path(__file__).with_name("independent").glob(f"{assignment.id}-*.txt"))
    return {path.stem: path.read_text("utf-8") for path in paths}


def errors(assignment: Assignment, tally: dict[str, Counter[bool]]) -> None:
    """Adds to `tally` whether each planted copy, and each independent answer, drew a lead."""
    given, own, fresh = GivenWork.of(assignment), solutions(assignment), fresh_answers(assignment)

    def count(row: str, known: dict[str, str], students: dict[str, str], wanted: dict[str, str]) -> None:
        matches = search(given, known, students, assignment)
        for student, source in wanted.items():
            tally[row][any(m.student == student and source in ("", m.other) for m in matches)] += 1

    for name, source in own.items():
        others = {other: text for other, text in own.items() if other != name}
        count("Independent: a solution left out of the sources", others, {name: source}, {name: ""})
    for name, source in fresh.items():
        count("Independent: a fresh answer, in a class of one", own, {name: source}, {name: ""})
    count("Independent: all of them, as one class", {}, own | fresh, dict.fromkeys(own | fresh, ""))
    for kind, disguises in _KINDS.items():
        for name, source in (own | fresh).items():
            copy = {"copy": disguised(source, disguises, (name, kind), assignment.functions)}
            if name in own:
                count(f"Copy of a known source: {kind}", own, copy, {"copy": name})
            count(f"Copy of a classmate: {kind}", {}, own | fresh | copy, {"copy": name})
    code_part = {
        name: assignment.config.questions[q].part == "code" for name, q in assignment.functions.items()
    }
    taken = [
        node for node in ast.parse(own[assignment.id]).body if code_part.get(getattr(node, "name", ""), True)
    ]
    copy = {"copy": disguised("\n".join(map(ast.unparse, taken)), PLAIN, 0, assignment.functions)}
    count("Copy of a known source: the code part only", own, copy, {"copy": assignment.id})
    everyone = {f"copy{n}": disguised(own[assignment.id], PLAIN, n) for n in range(10)}
    count("The whole class copies the reference", own, everyone, dict.fromkeys(everyone, assignment.id))


def mixed_class(assignment: Assignment, size: int) -> dict[str, str]:
    """Makes a class in which each function is drawn from any of the answers, with a line of its own."""
    forms = defaultdict(list)
    for source in (solutions(assignment) | fresh_answers(assignment)).values():
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef) and node.name in assignment.functions:
                forms[node.name].append(ast.unparse(node))
    draw = random.Random(assignment.id)
    return {
        f"sample{n}": "import numpy as np\n"
        + "\n".join(map(draw.choice, forms.values()))
        + f"\n    own({n})\n"
        for n in range(size)
    }


def main() -> None:
    """Prints the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--size", type=int, default=3000, help="of the larger class that is timed; 0 for none"
    )
    parser.add_argument("--programs", type=Path, action="append", default=[], help="a folder of one exercise")
    options, course = parser.parse_args(), Course.find()
    tally: dict[str, Counter[bool]] = defaultdict(Counter)
    for assignment in course.assignments():
        errors(assignment, tally)
    for folder in options.programs:
        programs = {str(path): path.read_text("utf-8") for path in sorted(folder.rglob("*.py"))}
        with_lead = {match.student for match in search(GivenWork(), {}, programs)}
        tally[f"Real programs: {folder.name}"].update(name in with_lead for name in programs)
    print("| Submissions | Number | With a lead |\n|---|--:|--:|")
    for row, counts in sorted(tally.items()):
        print(f"| {row} | {counts.total()} | {counts[True]} ({counts[True] / counts.total():.1%}) |")
    if options.size:
        assignment = course.assignment("em")
        print("\n| Students | Processor time for each |\n|--:|--:|")
        for size in (options.size // 10, options.size):
            students, start = mixed_class(assignment, size), time.process_time()
            search(GivenWork.of(assignment), solutions(assignment), students)
            print(f"| {size} | {1000 * (time.process_time() - start) / size:.1f} ms |")


if __name__ == "__main__":
    main()
