import pytest

from autograder.course import Course
from autograder.course.stubs import make_stub
from autograder.course.suite import read_suite
from autograder.errors import CourseError

YML, PUBLIC, HIDDEN = "grading.yml", "assignments/toy/test_public.py", "assignments/toy/test_hidden.py"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            YML,
            "depends_on",
            "depend_on",
            r"yml:18: .*spread.depend_on: unknown key. Did you mean 'depends_on'",
        ),
        (YML, "points: 20", "points: 25", r"yml:7: .*add up to 105, not 100"),
        (YML, "[mean]\n      walk", "[maen]\n      walk", "not an earlier question. Did you mean 'mean'"),
        (YML, "[walk]", "[mean]", "already belongs to 'mean'"),
        (YML, "[walk]", "[stroll]", "does not define stroll"),
        (YML, "      walk:", "      score:", "already a column"),
        (YML, "points: 20", "points: 20\n        points: 20", "appears twice"),
        (YML, "points: 20", "points: many", "yml:21: .*valid number"),
        (YML, "course:", "format: 2\ncourse:", "Upgrade mlcourse"),
        (YML, "course:", "format: '1'\ncourse:", "no quotes"),
        (YML, "course:", "timezone: Mars/Olympus\ncourse:", "yml:1: timezone"),
        (YML, "course:", "timezone: Eastern\ncourse:", "Write one like America/Toronto"),
        (YML, "course:", "late: {grace_minutes: 015}\ncourse:", "yml:1: .*octal"),
        (YML, "title: Means", "title:\xa0Means", "yml:6: .*no-break space"),
        (YML, "    title: Means", "\xa0\xa0\xa0\xa0title: Means", "yml:6: .*no-break space"),
        (YML, "title: Means and spreads", "title:", "yml:6: .*has no value"),
        (YML, "points: 100", "points: 100\n    due: '2027-03-12'", "yml:8: .*start of that day"),
        *[
            (
                YML,
                "points: 100",
                f"points: 100\n    due: {due}",
                f"yml:8: .*'{due}' is not a date. Write it like",
            )
            for due in ("20270312", "46458", "03/12/2027", "2027-02-30", "2027-03-12 11:59 PM")
        ],
        (YML, "course:", "hidden_share: 75\ncourse:", "less than or equal to 1"),
        (YML, "    title: Means", "\ttitle: Means", "not valid YAML"),
        (YML, "    points: 100", "    points: 100\n    data: [absent]", "absent.csv.gz is missing"),
        (PUBLIC, "def test_walk__", "def _unused_", r"yml:19: .*no public checks. Add .*test_walk__<what>"),
        (PUBLIC, "test_mean__by", "test_mean_by", "names no question"),
        (PUBLIC, "by_hand(student)", "by_hand(student, reference)", "can take only student, rng"),
        (HIDDEN, "test_mean__wide", "test_mean__tall", "defined twice"),
        (
            "solutions/toy.py",
            "len(X)\n    # END SOLUTION",
            "len(X)",
            r"toy.py:8: BEGIN SOLUTION is never closed",
        ),
        (
            "solutions/toy.py",
            "    # BEGIN SOLUTION\n    return np",
            "    return np",
            "toy.py:9: END SOLUTION has no",
        ),
    ],
)
def test_a_fault_is_given_its_place_and_fix(toy_root, edit, file, old, new, message):
    edit(toy_root / file, old, new)
    with pytest.raises(CourseError, match=message):
        read_suite(Course.open(toy_root).assignment("toy"))


def test_a_file_saved_on_windows_reads_the_same(toy_root, toy):
    path = toy_root / YML
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Course.open(toy_root).config == toy.course.config


def test_the_seed_can_come_from_the_environment(toy_root, edit, monkeypatch):
    edit(toy_root / YML, "seed: toy-seed-8341", "seed_env: TERM_SEED")
    with pytest.raises(CourseError, match="Set the environment variable TERM_SEED"):
        _ = Course.open(toy_root).seed
    monkeypatch.setenv("TERM_SEED", "winter")
    assert Course.open(toy_root).seed == "winter"


def test_a_due_date_without_a_time_is_the_end_of_that_day(toy_root, edit):
    edit(toy_root / YML, "    points: 100", "    points: 100\n    due: 2027-01-22")
    assert Course.open(toy_root).assignment("toy").due.isoformat() == "2027-01-22T23:59:59+00:00"


def test_the_stub_keeps_docstrings_and_loses_bodies(toy):
    stub = make_stub(toy)
    assert 'dividing by N."""\n    raise NotImplementedError("question spread")' in stub
    assert "return" not in stub and "SOLUTION" not in stub


def test_a_file_in_a_legacy_encoding_is_refused_with_the_fix(toy_root):
    path = toy_root / YML
    path.write_bytes("# Théorie\n".encode("cp1252") + path.read_bytes())
    with pytest.raises(CourseError, match="Save it as UTF-8"):
        Course.open(toy_root)
