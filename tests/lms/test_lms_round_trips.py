"""From each LMS's download and grade sheet, through real grading, to the file that it imports."""

import shutil
import zipfile

import pytest

from autograder.services.export import export_sheet, pack_feedback
from autograder.services.grade import Options, grade_class
from autograder.services.opening import open_gradebook

pytestmark = pytest.mark.slow
# Ann is right, Bob has no `walk`, and Cy submits nothing.
DOWNLOADS = {
    "canvas": ("sampleann_41_901_toy.py", "samplebob_LATE_42_902_toy-1.py"),
    "moodle": ("Ann Sample_41_assignsubmission_file/toy.py", "Bob Sample_42_assignsubmission_file_toy.py"),
    "blackboard": (
        "Toy_ann_attempt_2027-03-01-10-00-00_toy.py",
        "Toy_bob_attempt_2027-03-01-11-00-00_toy.py",
    ),
    "brightspace": (
        "41-77 - Ann Sample - Mar 1, 2027 919 PM - toy.py",
        "42-77 - Bob Sample - Mar 1, 2027 1019 PM - toy.py",
    ),
}
SHEETS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Means and spreads (9)\n"
        "    Points Possible,,,,,15.00\n"
        '"Sample, Ann",41,001,ann,A,{}\n"Sample, Bob",42,002,bob,A,{}\n"Sample, Cy",43,003,cy,A,{}\n'
    ),
    "moodle": (
        "\ufeffIdentifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
        'Participant 41,Ann Sample,Submitted,{},15.00,-,"Two\nlines"\n'
        "Participant 42,Bob Sample,Submitted,{},15.00,-,\nParticipant 43,Cy Sample,None,{},15.00,-,\n"
    ),
    "blackboard": (
        '\ufeff"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Quiz [Total Pts: 5 Score] |8"\t'
        '"Means and spreads [Total Pts: 15 Score] |9"\r\n'
        '"Sample"\t"Ann"\t"ann"\t"001"\t"4.00"\t"{}"\r\n"Sample"\t"Bob"\t"bob"\t"002"\t""\t"{}"\r\n'
        '"Sample"\t"Cy"\t"cy"\t"003"\t"1.00"\t"{}"\r\n'
    ),
    "brightspace": (
        "OrgDefinedId,Last Name,First Name,Toy Points Grade <Numeric MaxPoints:15>,End-of-Line Indicator\r\n"
        "#001,Sample,Ann,{},#\r\n#002,Sample,Bob,{},#\r\n#003,Sample,Cy,{},#\r\n"
    ),
}


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_round_trip(lms, toy_root, right, tmp_path):
    download, sheet, out, target = (tmp_path / name for name in ("class.zip", "lms.csv", "out", "upload.csv"))
    with zipfile.ZipFile(download, "w") as archive:
        for name, source in zip(DOWNLOADS[lms], (right, right.replace("def walk", "def other"))):
            archive.writestr(name, source)
    encoding = "utf-16-le" if lms == "blackboard" else "utf-8"
    sheet.write_bytes(SHEETS[lms].format("", "", "").encode(encoding))
    grade_class("toy", download, out, Options(roster=sheet, course=toy_root, search=False))
    shutil.rmtree(toy_root)
    out = out.rename(tmp_path / "moved")

    book = open_gradebook(out)
    done = export_sheet(book.term, book, lms, sheet, target)

    assert target.read_bytes() == SHEETS[lms].format(15, 12, 0).encode(encoding)
    assert (done.filled, done.unmatched_in_sheet, done.unmatched_in_grades) == (3, [], [])
    assert pack_feedback(book, tmp_path / "feedback.zip", lms if lms == "moodle" else None)[0] == 2
