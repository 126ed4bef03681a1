"""Damaged zips, and submissions past the limits."""

import os
import stat
import struct
import zipfile

import pytest

from autograder.errors import CourseError
from autograder.lms.downloads.download import discover
from autograder.submissions import read_work
from autograder.submissions.files import limits


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def with_index_field(data, offset, form, value):
    """Changes a field of the last record in a zip's index."""
    data = bytearray(data)
    struct.pack_into(form, data, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(data)


@pytest.fixture
def refusal(read):
    def run(data):
        work = read({"work.zip": data})
        assert work.code is None
        return work.problem

    return run


def test_corrupt_and_encrypted_zips_are_named(refusal, zipped, right):
    data = zipped({"toy.py": right})
    assert "work.zip is corrupt" in refusal(data[:-30])
    assert "toy.py is corrupt" in refusal(data[:60] + b"xxxx" + data[64:])
    assert "password" in refusal(with_index_field(data, 8, "<H", 1))
    assert "deflate" in refusal(with_index_field(data, 10, "<H", 98))


@pytest.mark.parametrize("name", ["../x.py", "a/../../x.py", "/x.py", "C:\\x.py", "..\\x.py", ".git/../../x"])
def test_a_path_that_leaves_the_zip_refuses_all_of_it(refusal, zipped, right, name):
    assert "leaves its folder" in refusal(zipped({"toy.py": right, name: ""}))


def test_a_link_refuses_the_zip_unless_it_is_in_an_environment(read, refusal, zipped, right):
    assert "link" in refusal(zipped({"toy.py": right, link("helpers.py"): "../helpers.py"}))
    assert (
        read({"a.zip": zipped({"toy.py": right, link(".venv/bin/python"): "python3"})}).code.source == right
    )


def test_links_and_pipes_on_disk_are_not_read(folder, read, toy):
    for name, target in (("toy.py", toy.solution_path), ("work", toy.solution_path.parent)):
        top = folder({})
        (top / name).symlink_to(target)
        assert read(top).code is None and "link" in read(top).problem
    os.mkfifo((top := folder({})) / "toy.py")
    assert "could not be read" in read(top).problem


def test_nesting_stops_at_the_limit(read, refusal, zipped, right):
    data = zipped({"toy.py": right})
    for _ in range(limits.NESTING - 1):
        data = zipped({"inner.zip": data})
    assert read({"work.zip": data}).code.source == right
    assert "3 zips deep" in refusal(zipped({"inner.zip": data}))


def test_sizes_are_refused_from_the_index(refusal, zipped, right):
    data = zipped({"toy.py": right, "zeros.bin": "0"})
    assert "230 MB" in refusal(with_index_field(data, 24, "<L", 2**31))
    assert "1 MB" in refusal(zipped({"toy.py": right + "#" * limits.MB}))


def test_a_member_cannot_unpack_to_more_than_it_declares(refusal, zipped):
    assert "corrupt" in refusal(with_index_field(zipped({"toy.py": "#" * 5 * limits.MB}), 24, "<L", 100))


def test_counts_are_limited(read, refusal, zipped, right, monkeypatch):
    monkeypatch.setattr(limits, "FILES", 40)
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 60)
    many = {f"{number}.txt": "" for number in range(41)} | {"toy.py": right}
    assert "40 files" in refusal(zipped(many)) and "40 files" in read(many).problem
    assert read({"a.zip": zipped({f".git/{name}": "" for name in many} | {"toy.py": right})}).code
    assert "60 entries" in refusal(zipped({f".git/{number}": "" for number in range(61)}))
    assert "20 zips" in refusal(zipped({f"{number}.zip": zipped({}) for number in range(21)}))
    assert "4 MB" in refusal(zipped({f"{number}.py": "#" * 1_000_000 for number in range(5)}))
    assert "More than one" in refusal(zipped({f"{number}.py": right for number in range(21)}))


def test_a_bad_zip_beside_the_module_is_only_flagged(read, right, stub):
    work = read({"toy.py": right, "data.zip": b"not a zip"})
    assert work.code.source == right and "data.zip" in work.flags[0]
    assert "work.zip is corrupt" in read({"toy.py": stub, "work.zip": b"not a zip"}).problem


def test_one_bad_student_in_a_zipped_download_costs_nobody_else(folder, zipped, toy, right):
    files = {
        "Ann_1_assignsubmission_file/toy.py": right,
        "Bob_2_assignsubmission_file/../../../escaped.py": "",
        link("Cat_3_assignsubmission_file/toy.py"): "../Ann_1_assignsubmission_file/toy.py",
        "Dan_4_assignsubmission_file/toy.py": "#" * (limits.MB + 1),
        "../escaped.py": "",
        "Eve_5_assignsubmission_file/a.zip": "",
    }
    top = folder({"all.zip": with_index_field(zipped(files), 24, "<L", 2**31)})
    found = discover(top / "all.zip", toy, scratch := top / "out" / "scratch")
    works = [read_work(entry.files, toy) for entry in found.entries]
    assert [bool(work.code) for work in works] == [True, False, False, False, False]
    told = [" ".join([work.problem, *entry.student.flags]) for work, entry in zip(works, found.entries)]
    assert all(word in text for word, text in zip(["leaves", "link", "1 MB", "230 MB"], told[1:]))
    assert list(found.set_aside) == [".."]
    assert [p for p in top.parent.rglob("*") if p.is_file() and scratch not in p.parents] == [top / "all.zip"]


def test_a_download_that_would_fill_the_disk_is_refused(folder, zipped, toy, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    top = folder({"all.zip": zipped({f"s_{n}_9{n}_toy.py": "#" * limits.MB for n in range(9)})})
    with pytest.raises(CourseError, match="Unpack it"):
        discover(top / "all.zip", toy, top / "scratch")
