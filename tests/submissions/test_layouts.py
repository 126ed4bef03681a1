"""Tars, wrapped classes, and the downloads of Sakai, Autolab and sites with their own settings."""

import io
import struct
import tarfile
import zipfile
from datetime import UTC, datetime

import pytest

from autograder.lms.downloads.download import discover
from autograder.submissions import read_work
from autograder.submissions.files import limits


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        for name, content in files:
            info = tarfile.TarInfo(name) if isinstance(name, str) else name
            data = content.encode() if isinstance(content, str) else content
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def students(found):
    return {entry.student.id: entry.student for entry in found.entries}


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("hw.tar.gz", "w:gz"),
        ("HW.TGZ", "w:gz"),
        ("hw.tar-1.gz", "w:gz"),
        ("hw.tar (2).bz2", "w:bz2"),
        ("hw.tar.xz", "w:xz"),
        ("hw.tar", "w"),
        ("hw.tar.gz", "w"),
        ("hw.zip", "w:gz"),
    ],
)
def test_a_tar_is_opened(read, right, wrong, name, mode):
    files = [("./hw/toy.py", wrong), ("./hw/._toy.py", b"\0"), ("./hw/toy.py", right), ("answers.md", "So.")]
    work = read({name: tarred(files, mode)})
    assert (work.code.source, work.written, work.flags) == (right, "So.", [])


def test_a_tar_keeps_to_the_rules_of_a_zip(read, right, monkeypatch):
    link = tarfile.TarInfo("helpers.py")
    link.type, link.linkname = tarfile.SYMTYPE, "other.py"
    whole = tarred([("toy.py", right)])
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 5)
    for data, reason in [
        (tarred([("toy.py", right), (link, "")]), "link"),
        (tarred([("toy.py", right), ("../x.py", "")]), "leaves its folder"),
        (tarred([("toy.py", right), ("zeros", bytes(limits.MB))]), "1 MB"),
        (tarred([("x" * 2 * limits.MB, "")]), "1 MB"),
        (tarred([(str(number), "") for number in range(6)]), "5 entries"),
        (whole[:-20], "corrupt"),
        (whole[:-8] + bytes(8), "corrupt"),
    ]:
        work = read({"hw.tar.gz": data})
        assert work.code is None and reason in work.problem


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_of_another_method_is_read_up_to_its_declared_size(read, zipped, right, method):
    data = bytearray(zipped({"empty.py": "", "toy.py": right}, method))
    work = read({"hw.zip": bytes(data)})
    assert (work.code.source, work.flags) == (right, [])
    struct.pack_into("<L", data, data.rindex(b"PK\x01\x02") + 24, 100)
    assert "corrupt" in read({"hw.zip": bytes(data)}).problem


def test_a_class_in_a_tar_and_tars_in_a_class(folder, toy, sources, right, wrong):
    files = [("HW1/ann/toy.py", right), ("HW1/bob.tar.gz", tarred([("toy.py", wrong)]))]
    top = folder({"all.tgz": tarred(files)})
    for path in (top / "all.tgz", top):
        assert sources(discover(path, toy, top.parent / "scratch")) == {"ann": right, "bob": wrong}


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["HW1/alice/toy.py", "HW1/bob/toy.py"], ["alice", "bob"]),
        (["2027/HW1/s1/toy.py", "2027/HW1/s2/toy.py", "2027/notes.txt"], ["s1", "s2"]),
        (["HW1/alice.py", "HW1/bob.py"], ["alice", "bob"]),
        (["HW1/submission_101/toy.py", "HW1/submission_102/toy.py"], ["submission_101", "submission_102"]),
        (["ann/old/toy.py", "ann/toy-final (2)/toy.py", "ann/attempt 3/toy.py"], ["ann"]),
        (["ann/ann_toy_v1.py", "ann/ann_toy_v2.py"], ["ann"]),
        (["ann/toy.py", "ann/alice/toy.py"], ["ann"]),
        (["ann.py", "ann_answers.pdf", "bob.py"], ["ann", "bob"]),
        (["hw.py", "answers.pdf"], ["handed"]),
    ],
)
def test_a_class_is_found_inside_a_folder_of_its_own(folder, toy, right, names, ids):
    top = folder(dict.fromkeys(names, right))
    found = students(discover(top, toy, top.parent / "scratch"))
    assert list(found) == ids and not any(student.flags for student in found.values())


def test_sections_taken_for_students_are_flagged(download, right):
    found = download({f"{place}/toy.py": right for place in ("A/ann", "A/bob", "B/cat", "B/dan")})
    assert "ann, bob were taken as one student's work" in students(found)["A"].flags[0]


def test_sakai(download, sources, right, wrong):
    found = download(
        {
            "HW1/Doe, Jane (JD)(jdoe)/Submission attachment(s)/toy.py": right,
            "HW1/Doe, Jane (JD)(jdoe)/Feedback Attachment(s)/toy.py": wrong,
            "HW1/Doe, Jane (JD)(jdoe)/timestamp.txt": "20270301150000123",
            "HW1/Roe, Al(007)/Submission attachment(s)/toy.py": wrong,
            "HW1/Roe, Al(007)/timestamp.txt": "\ufeff2027-03-02T04:00:00Z\r\n",
            "HW1/Li, Bo(bli)_Submission attachment(s)_toy.py": right,
            "HW1/Poe, Ed(epoe)/comments.txt": "",
            "HW1/grades.csv": "",
        }
    )
    assert (found.source, sources(found)) == ("sakai", {"jdoe": right, "007": wrong, "bli": right})
    jane, al = students(found)["jdoe"], students(found)["007"]
    assert (jane.name, jane.submitted_at) == ("Doe, Jane (JD)", datetime(2027, 3, 1, 15, 0, 0, 123000, UTC))
    assert al.submitted_at == datetime(2027, 3, 2, 4, tzinfo=UTC)
    assert "nothing" in found.set_aside["Poe, Ed(epoe)"]


def test_autolab(download, sources, toy, right, wrong):
    found = download(
        {
            "jane@example.org_9_toy.py": wrong,
            "jane@example.org_10_toy.py": right,
            "a_1_b@example.org_1_handin.tar": tarred([("toy.py", wrong)], "w"),
        }
    )
    assert found.source == "autolab"
    assert sources(found) == {"jane@example.org": right, "a_1_b@example.org": wrong}
    attempts = found.entries[1].attempts
    assert [(a.sequence, read_work(a.files, toy).code.source) for a in attempts] == [(9, wrong), (10, right)]


@pytest.mark.parametrize(
    ("form", "other_ids"),
    [
        ("A00123456_Jane_Doe_Sep {day}, 2021 1234 PM_toy.py", ["A00123456"]),
        ("N0123456 - Jane Doe- {day} September 2021 1234 - toy.py", ["N0123456"]),
        ("j.doe - Jane Doe - Sep {day}, 2021 1234 PM/toy.py", ["j.doe"]),
        ("Jane Doe- {day} September 2021 12_34 - toy.py", []),
        ("Jane_Doe_2021-09-{day} 1234_my_toy.py", []),
    ],
)
def test_brightspace_as_other_sites_name_it(download, sources, right, wrong, form, other_ids):
    days = {"02": wrong, "12": right}
    found = download({f"111111-12345 - {form.format(day=day)}": code for day, code in days.items()})
    (entry,) = found.entries
    assert sources(found) == {"111111": right}
    assert (entry.student.name, entry.student.other_ids, entry.student.flags) == ("Jane Doe", other_ids, [])
    times = [f"{attempt.student.submitted_at:%m-%d %H:%M}" for attempt in entry.attempts]
    assert times == ["09-02 12:34", "09-12 12:34"]


@pytest.mark.parametrize(
    "name", ["Default group_assignsubmission_file/toy.py", "Standardgruppe_assignsubmission_file_toy.py"]
)
def test_moodles_default_group_is_graded_and_flagged(download, sources, right, wrong, name):
    found = download({name: right, "Team A_7_assignsubmission_file/toy.py": wrong})
    group = name.partition("_")[0]
    assert (sources(found), found.set_aside) == ({group: right, "7": wrong}, {})
    assert "default group" in students(found)[group].flags[0]


@pytest.mark.parametrize("words", ["Adjuntos del envío", "Pièce(s) jointe(s) à la remise", "提交作业的附件"])
def test_sakais_flat_layout_in_another_language(download, sources, right, wrong, words):
    found = download(
        {
            f"HW1/Doe, Jane (JD)(j_doe)_{words}_my_toy.py": right,
            f"HW1/Suharto(007)_{words}_toy(1)_v2_final.py": wrong,
        }
    )
    assert (found.source, sources(found)) == ("sakai", {"j_doe": right, "007": wrong})
