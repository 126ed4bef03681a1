"""Seeded properties: no name and no damage makes intake raise, lose a file or grade altered code."""

import ast
import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import CourseError
from autograder.lms.downloads.download import discover
from autograder.submissions import read_work
from autograder.submissions.files.names import shared_start

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=120)

FRAGMENTS = [
    *(
        "a",
        "A",
        "ß",
        "é",
        "李",
        " ",
        ".",
        "..",
        "/",
        "\\",
        "_",
        "-",
        "~2",
        "\n",
        "1",
        "22",
        "²",
        "٣",
        "toy",
        ".py",
    ),
    *(".zip", ".ipynb", ".txt", "_LATE", "_1_2_", "anon_", "_7_assignsubmission_file", "_text.html"),
    *("_attempt_2026-02-01-09-00-00", "_attempt_2026-13-41-99-00-00", "1-2 - ", " - Aug 28, 2019 919 PM"),
]
any_name = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=7).map("".join)
word = st.text("abzéñ李_-0129", min_size=1, max_size=8)
FORMS = {
    "canvas": "x{name}x_{id}_9{id}0000_{file}.py",
    "moodle": "X{name}_{id}_assignsubmission_file_/{file}.py",
    "blackboard": "HW {n}_{id}_attempt_2026-02-01-09-00-00_{file}.py",
    "brightspace": "{id}-5 - X{name} - Aug 28, 2019 919 PM - {file}.py",
}


def storable(record):
    return json.dumps(asdict(record), default=str, ensure_ascii=False).encode()


@seeded
@given(
    form=st.sampled_from(list(FORMS)),
    people=st.dictionaries(st.integers(1, 9999), st.tuples(word, word), min_size=1),
)
def test_everyone_gets_their_own_file_or_a_flag(folder, zipped, toy, right, form, people):
    files = {
        FORMS[form].format(id=id, name=name, file=file, n=1): f"{right}# {id}"
        for id, (name, file) in people.items()
    }
    top = folder({"all.zip": zipped(files)})
    found = discover(top / "all.zip", toy, top / "scratch")
    assert (found.source, len(found.entries), found.set_aside) == (form, len(people), {})
    for entry in found.entries:
        assert (
            read_work(entry.files, toy).code.source.endswith(f"# {entry.student.id}") or entry.student.flags
        )


@seeded
@given(names=st.lists(any_name, min_size=1, max_size=6, unique=True))
def test_any_names_give_unique_ids_and_stay_in_scratch(folder, zipped, toy, right, names):
    top = folder({"all.zip": zipped(dict.fromkeys(names, right))})
    found = discover(top / "all.zip", toy, scratch := top / "a" / "b" / "scratch")
    ids = [entry.student.id.casefold() for entry in found.entries]
    assert all(ids) and len(set(ids)) == len(ids)
    assert [p for p in top.parent.rglob("*") if p.is_file() and scratch not in p.parents] == [top / "all.zip"]
    for entry in found.entries:
        work = read_work(entry.files, toy)
        assert work.code.source == right if work.code else work.problem


@seeded
@given(
    names=st.lists(
        any_name.filter(lambda n: "/" not in n and n.strip(".")), min_size=1, max_size=6, unique=True
    )
)
def test_every_file_in_a_folder_is_in_one_entry_or_set_aside(folder, toy, right, names):
    top = folder(dict.fromkeys(names, right))
    try:
        found = discover(top, toy, top.parent / "scratch")
    except CourseError as error:
        assert min(names) in str(error)
    else:
        placed = [path.name for entry in found.entries for path in entry.files.values()]
        assert sorted([*placed, *found.set_aside]) == sorted(names)


@settings(seeded, max_examples=300)
@given(
    edits=st.lists(
        st.tuples(st.integers(0, 2000), st.binary(max_size=4), st.integers(0, 4)), min_size=1, max_size=3
    ),
    layout=st.sampled_from(["student", "nested", "download"]),
)
@pytest.mark.exhaustive
def test_a_damaged_zip_gives_the_exact_code_or_a_reason(folder, zipped, toy, right, edits, layout):
    data = bytearray(
        zipped({"doe_1_2_toy.py" if layout == "download" else "hw/toy.py": right, "a/é.txt": ""})
    )
    for position, new, length in edits:
        data[position % len(data) : position % len(data) + length] = new
    top = folder({"work.zip": zipped({"inner.zip": bytes(data)}) if layout == "nested" else bytes(data)})
    (entry,) = discover(top / "work.zip", toy, top / "scratch").entries
    work = read_work(entry.files, toy)
    assert work.code.source in (right, "") if work.code else work.problem


PIECES = [
    b"def mean(X):",
    b"\n",
    b" ",
    b"'''",
    b"(",
    b"\\",
    b"\0",
    b"\xff",
    b"import a",
    b"# coding: utf-7\n",
    b"+2AA-",
]
any_bytes = st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=10).map(b"".join)


@seeded
@given(st.dictionaries(st.sampled_from(["toy.py", "a.py", "\udcff.py", "a.ipynb", "answers.md"]), any_bytes))
def test_any_content_gives_code_or_a_reason_that_can_be_stored(read, files):
    work = read(files)
    assert bool(work.code) != bool(work.problem) and storable(work)


STATEMENTS = [
    *("x = (1\n% 2)", "x = [a\n!= b]", "x = 1 \\\n% 2", "x = '''\n!a\n%%time\n'''", 'x = "\\\n%a"', "x %= 2"),
    *("x = '\\\\'", "x = \"'''\"", "x = ''", "# '''(", "x = 1  # why?", "x = '''a''''b'", "x = f'{a!r}('"),
]


@seeded
@given(st.lists(st.sampled_from([*STATEMENTS, "!ls '", "%cd ("]), max_size=6))
def test_a_cell_keeps_all_of_its_python(read, notebook, lines):
    source = read({"toy.ipynb": notebook("\n".join(lines))}).code.source
    python = "\n".join(line for line in lines if line in STATEMENTS)
    assert ast.dump(ast.parse(source)) == ast.dump(ast.parse(python))


@seeded
@given(st.lists(st.text("ab/é", max_size=4), min_size=1))
def test_the_shared_start_is_the_longest_that_every_path_has(paths):
    starts = [paths[0][:length] for length in range(len(paths[0]) + 1)]
    shared = [start for start in starts if all(path.startswith(start) for path in paths)]
    assert (shared_start(paths), shared_start([])) == (shared[-1], "")
