"""Proves an assignment's hand problems on many draws of their numbers."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType

from ...course import Assignment
from ...errors import CourseError
from ...quizzes.answers import Unreadable
from ...quizzes.bank import Bank, as_numbers, generator, load
from ...quizzes.items import Item
from ...quizzes.problems import Question
from .findings import Findings

DRAWS = 500
MOST_FOR_A_GUESS = 0.35


def prove_problems(assignment: Assignment, draws: int = DRAWS) -> Findings:
    """Draws each problem, and finds what would make a student's mark unjust."""
    found = Findings()
    try:
        bank = Bank(assignment)
        paths = assignment.alternative_paths if bank.problems else []
        others = {path.name: load(path.read_text("utf-8-sig"), path) for path in paths}
    except CourseError as error:
        found.claim("problems", False, str(error))
        return found
    for name, problem in bank.problems.items():
        if not assignment.only or problem.question in assignment.only:
            try:
                fault = next(_faults(bank, name, others, draws), "")
                fault = fault and f"The problem {name} in solutions/problems/{assignment.id}.py {fault}"
            except CourseError as error:
                fault = str(error)
            found.claim("problems", not fault, fault)
    return found


def _faults(bank: Bank, name: str, others: dict[str, ModuleType], draws: int) -> Iterator[str]:
    items = []
    for number in range(draws):
        item, question = bank.draw_with_source(name, generator("verify", name, number))
        if number == 0 and item != bank.draw(name, generator("verify", name, number)):
            yield "draws other numbers from the same generator. Take everything from rng."
        faults = [*_marking_faults(item), *_ties(item, question, others)]
        yield from (f"{fault} It asked: {' '.join(item.prompt.text.split())}" for fault in faults)
        items.append(item)
    guess, share = best_guess(items)
    if share > MOST_FOR_A_GUESS:
        yield f"gives {share:.0%} to someone who always answers {guess}. Vary its answer more."
    if question.as_choice:
        sizes = [[float(text.strip("$")) for text in item.prompt.options] for item in items]
        ranks = Counter(sorted(own).index(own[int(item.answer[0])]) for own, item in zip(sizes, items))
        if (share := max(ranks.values()) / len(items)) > MOST_FOR_A_GUESS:
            yield f"gives {share:.0%} to someone who chooses by the size of the options."


def _marking_faults(item: Item) -> Iterator[str]:
    prompt = item.prompt
    if len(set(prompt.options)) < len(prompt.options):
        yield "offers the same choice twice."
    try:
        if item.mark(item.key).credit != 1:
            yield f"does not accept its own answer, {item.key}."
        for slip in item.slips:
            is_whole = not prompt.decimals and not prompt.options  # which a mistake's answer need not be
            typed = (
                ", ".join(f"{value:.9f}" for value in slip.answer) if is_whole else prompt.write(slip.answer)
            )
            if (mark := item.mark(typed)).credit == 1 or slip.hint not in mark.hints:
                yield f'does not take {typed} for the mistake "{slip.hint}"'
    except Unreadable as error:
        yield f"has an answer that cannot be typed: {error}"


def _ties(item: Item, question: Question, others: dict[str, ModuleType]) -> Iterator[str]:
    """Right solutions break ties in their own ways, so where there is a tie, they disagree."""
    for file, module in others.items():
        try:
            answer = as_numbers(question.answer(module), question)
        except Exception as error:
            yield f"fails with the alternative {file}: {type(error).__name__}: {error}."
            continue
        if question.as_choice:
            written = replace(item.prompt, form="numbers", options=()).write(answer)
            is_same = item.prompt.options[int(item.answer[0])] == f"${written}$"
        else:
            is_same = len(answer) == len(item.answer) and all(
                math.isclose(a, b, abs_tol=1e-4) for a, b in zip(answer, item.answer)
            )
        if not is_same:
            yield f"has a tie, or more than one right answer: the alternative {file} gives {answer}."


def best_guess(items: list[Item]) -> tuple[str, float]:
    """Returns the fixed answer that earns most over these draws, and its share of the points.

    It tries the commonest keys and credited mistakes and, for one number, what lies between neighbours.
    """
    counts: Counter[tuple[float, ...]] = Counter()
    credits: dict[tuple[float, ...], float] = defaultdict(float)
    for item in items:
        for answer, credit in [(item.answer, 1.0), *((s.answer, s.credit) for s in item.slips if s.credit)]:
            counts[rounded := tuple(round(value, 6) for value in answer)] += 1
            credits[rounded] += credit
    prompt = items[0].prompt
    half = 0.5 * 10**-prompt.decimals if prompt.form == "numbers" and prompt.decimals else 0
    guesses = {
        tuple(value + shift for value in answer)
        for answer, _ in counts.most_common(30)
        for shift in (-half, 0, half)
    }
    earned = {
        g: sum(credit for answer, credit in credits.items() if prompt.agree(g, answer)) for g in guesses
    }
    best = max(earned, key=earned.__getitem__)
    return prompt.write(best), earned[best] / len(items)
