"""Marking written answers, alone and in a team."""

import io

from PIL import Image

from autograder.web.staff.keys import key_of

NEXT = "/a/toy/written/why/next"


def why(book, *students):
    return [book.grade(student).questions["why"] for student in students]


def test_items_add_up_scale_to_the_points_and_are_undone_in_order(ada, book):
    ada.answer("ann")
    assert "The derivative vanishes" in ada.text("#guide")
    assert ada.submit("#item-1") == "Saved: 3 of 5."
    first = ada.reply["undo"]
    ada.submit("#extra", extra="0,5")
    assert why(book, "ann") == [7] and book.grade("ann").breakdown["why"].decision.author == "Ada"
    ada.undo()
    assert why(book, "ann") == [6]
    ada.undo(first)
    assert why(book, "ann") == [None]
    assert "as a number" in ada.submit("#extra", 400, extra="nan")


def test_changing_an_item_or_a_saved_comment_changes_it_for_all_who_have_it(ada, book):
    ada.answer("ann")
    ada.submit("#item-1")
    ada.submit("#new-comment", text="Show the step.")
    ada.submit("[data-key=s]")
    ada.answer("dan")
    ada.submit("#full")
    ada.submit("[data-key=q]")
    assert "2 marked answers" in ada.submit("#rubric-editor form", **{"marks-1": "1", "text-1": "a slope"})
    assert why(book, "ann", "dan") == [2, 6]
    assert book.grade("ann").breakdown["why"].items[0].text == "a slope"
    box = ada.page.select_one("#comment-editor textarea")["name"]
    for text in ("Show each step.", ""):  # one that is no longer offered stays with those who have it
        ada.submit("#comment-editor form", **{box: text})
        assert [c.text for s in ("ann", "dan") for c in book.grade(s).comments] == ["Show each step."] * 2


def test_blank_and_identical_answers_are_marked_together_but_never_one_with_a_document(ada, book):
    ada.answer("gus")
    assert ada.submit("#none") == "Saved: 0 of 5, for 2 blank answers."
    ada.answer("bob")
    ada.submit("#item-2")
    assert why(book, "stranger", "dan", "bob", "cat") == [0, None, 4, 4]
    ada.submit("#together")
    ada.submit("#item-1")
    assert why(book, "bob", "cat") == [10, 4]


def test_pictures_notebooks_and_pdfs_are_shown_and_markup_stays_text(ada):
    for student in ("ann", "eve"):
        picture = ada.answer(student).select_one("#answer img")["src"]
        assert Image.open(io.BytesIO(ada.client.get(picture).content)).size == (40, 30)
    assert "Eve Sample" in ada.text("#answer h2") and "Fay Sample" in ada.text("#answer h2")
    assert ada.answer("ann").select("#answer math") and not ada.page.select("#answer script, [onerror]")
    ada.answer("dan")
    download = ada.client.get(ada.page.select_one("a[download]")["href"])
    assert len(ada.page.select("img")) == 1 and download["Content-Type"] == "application/octet-stream"


def test_hidden_names_are_nowhere_in_the_pages(ada):
    ada.answer("bob")
    ada.submit("#names")
    for page in (ada.page, ada.open("/a/toy/written/why")):
        assert "bob" not in str(page).lower() and "Sample" not in str(page)


def test_two_markers_cannot_overwrite_or_undo_each_other_unawares(ada, bo, book):
    ada.answer("ann")
    bo.answer("ann")
    assert bo.text("#company") == "Ada has this answer open too."
    ada.submit("#item-1")
    adas = ada.reply["undo"]
    assert "Ada changed this" in bo.submit("#item-2", 409)
    assert why(book, "ann") == [6]
    bo.submit("#item-2")
    assert "Bo changed this" in ada.undo(adas, 409)
    assert why(book, "ann") == [10]
    bo.undo()
    assert why(book, "ann") == [6] and "points · Ada" in bo.text("#mark")


def test_markers_get_their_own_shares_and_their_means_are_compared(ada, bo, book):
    ada.open("/a/toy/written/why")
    ada.submit("#markers", markers="ada, Bo")
    for marker, key in ((ada, "#full"), (bo, "#item-1")):
        while marker.open(NEXT).select("#answer"):
            marker.submit(key)
    assert not any("why" in grade.unmarked for grade in book.grades())
    assert why(book, "eve") == why(book, "fay")
    ada.open("/a/toy/")
    assert (
        "7 of 7" in ada.text("main")
        and "100% over" in ada.text("#markers")
        and "60% over" in ada.text("#markers")
    )


def test_a_new_attempt_while_the_app_is_open_is_seen_and_marked_again(ada, book, hand_in):
    ada.answer("ann")
    ada.submit("#full")
    hand_in({"ann/answers.md": "## why\n\nA new answer.\n\n## how\n"})
    assert "Another attempt counts now" in ada.submit("#none", 409)
    assert "A new answer." in ada.text("#answer") and "Mark it again" in ada.text("#mark")
    assert ada.open("/a/toy/flags").select(f"a[href$='/written/why/{key_of('ann')}']")
    ada.answer("ann")
    ada.submit("#keep")
    assert why(book, "ann") == [10] and not book.grade("ann").flags


def test_a_question_is_not_called_done_while_work_has_not_been_read_for_it(ada, folder, edit):
    edit(folder / "course" / "grading.yml", "      how:", "      when:")
    for address in ("/a/toy/written/when", "/a/toy/"):
        page = ada.open(address)
        assert "More answers are to come, from 7 submissions" in page.text and not page.select("main .good")


def test_points_above_the_maximum_are_held_until_they_are_confirmed(ada, book):
    ada.answer("ann")
    assert "above the maximum" in ada.submit("#points", points="12")
    assert book.grade("ann").in_review and why(book, "ann") == [10]
    ada.submit("#bonus")
    assert not book.grade("ann").flags and why(book, "ann") == [12]
    assert "entered as points" in ada.submit("#extra", 400, extra="1")
    assert ada.submit("#points", points="") == "Saved: no mark."
