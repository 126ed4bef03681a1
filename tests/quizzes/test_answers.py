import random

import pytest

from autograder.quizzes.answers import Unreadable, read_numbers
from autograder.quizzes.items import Item, Mark, Prompt, Slip


@pytest.mark.parametrize(
    "text, numbers",
    [
        *(
            (text, (-0.75,))
            for text in ("-0.75", " −.75 ", "- 3/4", "3 / -4", "-0,75", "-75 %", "w = -7.5e-1")
        ),
        ("½", (0.5,)),
        ("１２", (12,)),
        ("0,125", (0.125,)),
        *((text, (0.5, -3)) for text in ("(1/2, -3)", "[0.5 -3.]", "0,5; -3", ".5,-3", "w=(0.5, - 3)")),
    ],
)
def test_numbers_are_read_as_people_type_them(text, numbers):
    assert read_numbers(text, len(numbers)) == pytest.approx(numbers)


@pytest.mark.parametrize(
    "text",
    ["1+1", "1 - 2", "2²", "1½", "1 1/2", "1/0", "1,000", "nan", "inf", "1e999", "1_0", "(1", "()", "9" * 201]
    + ["__import__('os')", "1 or 2", "1/2/3"],
)
def test_anything_else_is_sent_back(text):
    with pytest.raises(Unreadable):
        read_numbers(text, 1)


def test_no_text_raises_anything_else():
    draw = random.Random(0)
    for _ in range(3000):
        text = "".join(draw.choices("0011.,;/-+ e()[]%=½²x\n\0", k=draw.randrange(9)))
        try:
            assert all(abs(number) < 1e300 for number in read_numbers(text, draw.choice([1, 2, None])))
        except Unreadable as error:
            assert str(error).endswith(".")


def item(answer, *slips, **prompt):
    return Item("a/b", "", Prompt("", "", **prompt), answer, "", slips)


def test_an_answer_may_be_rounded_either_way_and_no_further():
    third = item((2 / 3,))
    assert [third.mark(text).credit for text in ("2/3", "0.67", "0.66", "0.7", "0.68")] == [1, 1, 1, 0, 0]
    assert item((0.5,)).mark("0.51").credit == item((12,), decimals=0).mark("11.9").credit == 0


def test_a_known_mistake_is_named_and_gets_its_credit():
    marked = item((1.0,), Slip((4 / 3,), "N - 1", 0.5), Slip((4.0,), "a sum"))
    assert [marked.mark(t) for t in ("1.33", "4", "7")] == [
        Mark(0.5, ("N - 1",)),
        Mark(0, ("a sum",)),
        Mark(0),
    ]


def test_choices_and_shapes():
    several = item((0, 2), form="several", options=("p", "q", "r"))
    assert [several.mark(text).credit for text in ("c, A", "A", "ABC")] == [1, 0, 0]
    with pytest.raises(Unreadable, match="A to C"):
        several.mark("D")
    shape = item((3,), form="shape")
    assert [shape.mark(text).credit for text in ("(3,)", "3", "(3, 1)")] == [1, 1, 0]
    assert shape.key == "(3,)" and several.key == "A, C"
