"""Regrades, replays and vivas for the app, which waits for a warm process and runs no code itself."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from ..grading.diagnosis.new_mistake import keep_as_mistake
from ..grading.diagnosis.replay import replay_text
from ..grading.workers.warm import WarmProcess, run_job, warm_up
from ..grading.workers.worker import Job
from ..policy.results import Record, Result
from ..quizzes.viva.run import make_sheets
from ..quizzes.viva.sheets import VivaSheet
from .gradebook import Gradebook
from .replay import record_to_replay
from .results import pending, save_results, save_searches
from .term_course import keep_files
from .viva import candidates, keep_sheets

log = logging.getLogger(__name__)


class WarmGrader:
    """One for a server. Close it at the end."""

    def __init__(self) -> None:
        self._process = WarmProcess()

    def prepare(self, book: Gradebook) -> None:
        """Starts to warm a grader for an assignment, so that a regrade that may follow is quick."""
        self._process.submit(warm_up, book.assignment, book.course_inputs)

    def regrade(self, book: Gradebook, students: Sequence[str]) -> None:
        """Grades the work that now counts for these students, unless it has a result that stands.

        The scores are stored when this returns. The search for each failure's line follows.
        """
        for student in students:
            seen = set()  # an attempt that proves empty gives way to the one before
            while (one := pending(book, book.inputs(student))) and one.attempt.id not in seen:
                seen.add(one.attempt.id)
                result, fault = (
                    (one.known, "")
                    if one.known
                    else self._process.call(
                        run_job, book.assignment, one.inputs, Job(one.work, earlier=one.earlier)
                    )
                )
                keep_files(book.assignment, book.term.staff)
                (id,) = save_results(book, [(one, result, fault)])
                if result.score < result.max_score and not result.searched:
                    self._search(book, id, Record(one.work, result))

    def _search(self, book: Gradebook, id: int, record: Record) -> None:
        def keep(done: Future[tuple[Result, str]]) -> None:
            if not done.cancelled() and not done.exception():  # or else the next `grade` searches
                save_searches(book, [(id, Record(record.work, done.result()[0]))])

        job = Job(record.work, record.result)
        self._process.submit(run_job, book.assignment, book.course_inputs, job).add_done_callback(keep)

    def replay(self, book: Gradebook, student: str, check: str) -> str:
        """Runs one check again, and returns its source, its inputs and both answers with nothing cut."""
        return self._process.call(replay_text, book.assignment, record_to_replay(book, student)[0], check)

    def keep_as_mistake(self, book: Gradebook, record: Record, question: str, name: str, hint: str) -> Path:
        """Adds a student's failure to the assignment's known mistakes, and returns their file."""
        return self._process.call(keep_as_mistake, book.assignment, record, question, name, hint)

    def make_viva(
        self, book: Gradebook, sample: int = 0, students: Sequence[str] = (), seed: str = ""
    ) -> list[VivaSheet]:
        """Makes and keeps viva sheets, as `mlcourse viva` does."""
        sheets = self._process.call(make_sheets, book.assignment, candidates(book, sample, students, seed))
        keep_sheets(book, sheets)
        return sheets

    def close(self) -> None:
        """Ends the warm process."""
        self._process.close()
