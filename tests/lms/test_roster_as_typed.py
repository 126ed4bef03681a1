"""Rosters as people type them and spreadsheets save them."""

import pytest

from autograder.errors import CourseError
from autograder.lms.sheets.roster import read_roster


@pytest.fixture
def roster(tmp_path):
    def read(text):
        (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        return [(*e.person.ids, e.person.name, e.group) for e in read_roster(tmp_path / "roster.csv").members]

    return read


@pytest.mark.parametrize("again", ["ÉQUIPE 1", "équipe1", "Équipe 1.", "E\u0301quipe \uff11"])
def test_one_group_spelt_in_two_ways(roster, again):
    found = roster(f"id,group\n1,Équipe 1\n2,{again}\n3,Équipe 1.1\n4,Équipe 11\n")
    assert [group for *_, group in found] == ["Équipe 1", "Équipe 1", "Équipe 1.1", "Équipe 11"]


@pytest.mark.parametrize("last", ["Total,", ",Average", ""])
def test_what_a_spreadsheet_adds_is_not_a_student(roster, last):
    assert roster(f"id,name\n4411.0,Zoe\u0308\nsum,Su M\n{last}\n") == [
        ("4411", "Zoë", ""),
        ("sum", "Su M", ""),
    ]


def test_a_student_on_two_rows_has_one_group(roster):
    assert roster("id,group\n1,\n1,Red\n") == [("1", "", "Red")]
    with pytest.raises(CourseError, match="line 3: '1' is in 'Blue', but in 'Red' above"):
        roster("id,group\n1,Red\n1,Blue\n")


def test_the_preview_accounts_of_other_systems_are_left_out(roster):
    found = roster("Username,First Name,Last Name\nta_previewuser,T,A\nd,ZZDemo,ZZStudent\nt,Test,Student\n")
    assert found == [("t", "Test Student", "")]
