"""A site for a `School`, served in this process, with a clock that tests set and made-up checks."""

import zipfile
from dataclasses import replace
from datetime import UTC, timedelta

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from autograder.checkkit.trusted.outcome import Outcome
from autograder.db import models
from autograder.db.connection import Database
from autograder.db.tasks import Task
from autograder.lms.matching import Person
from autograder.policy.decisions import CLASS, Release
from autograder.policy.results import QuestionOutcome, QuestionResult
from autograder.services.decide import decide
from autograder.services.queue import tasks
from autograder.services.queue.slot import Slot
from autograder.services.queue.worker import Worker
from autograder.services.site.members import enrol
from autograder.services.site.opening import open_or_start
from autograder.web.settings import application
from autograder.web.site import Site
from tests.school import DUE

JSON = {"Accept": "application/json"}
PAGE = {"Accept": "text/html"}


class Campus:
    def __init__(self, school, patch, top="", students=("ada", "ben", "cy"), **settings_of_school):
        self.school, self.runs = school, []
        school.message = "HIDDEN DETAIL"
        school.configure(top, **settings_of_school)
        self.now = DUE["hw1"].replace(tzinfo=UTC) - timedelta(days=1)
        patch.setattr(timezone, "now", lambda: self.now)
        patch.setattr(Database, "add_queue", _quick_queue)
        patch.setattr(Slot, "run", lambda slot, book, inputs, job: self._run(book, job))
        patch.setattr(
            Slot, "call", lambda slot, function, *given: function(*given) if function is _handout else None
        )
        patch.setattr(settings, "PASSWORD_HASHERS", ["django.contrib.auth.hashers.MD5PasswordHasher"])
        self.term = open_or_start(school.term, school.root)
        self.site = Site(self.term)
        application(self.site)
        self.people, self._clients = {}, {}
        self.enrol(*students)
        tasks.report_alive(self.term, "test", 1, "confined")

    def enrol(self, *ids, role="student"):
        people = [Person([id, f"{id}@example.edu"], f"Sample{id} Synthetic{id}") for id in ids]
        self.people |= {row.student_id: row for row in enrol(self.term, people, role)}

    def at(self, hours, id="hw1"):
        """Sets the clock, in hours after an assignment is due."""
        self.now = DUE[id].replace(tzinfo=UTC) + timedelta(hours=hours)
        self._clients.clear()

    def client(self, id=None):
        if id is None:
            return Client(HTTP_HOST="localhost")
        if id not in self._clients:
            self._clients[id] = self.client()
            self._clients[id].force_login(models.User.objects.get(enrolment__student_id=id))
        return self._clients[id]

    def get(self, id, path):
        return self.client(id).get(path, headers=PAGE, follow=True)

    def post(self, id, path, /, **data):
        return self.client(id).post(path, data, headers=PAGE, follow=True)

    def hand_in(self, id, percent=100, assignment="hw1", files=None, **data):
        files = {f"{assignment}.py": self.school.source(percent)} if files is None else files
        pairs = files.items() if isinstance(files, dict) else files
        uploads = [SimpleUploadedFile(n, c if isinstance(c, bytes) else c.encode()) for n, c in pairs]
        return self.client(id).post(f"/course/{assignment}/hand-in", {"files": uploads} | data, headers=JSON)

    def work(self, *queues, most=100):
        """Runs what is waiting, as a worker does."""
        for queue in queues or (tasks.QUICK, tasks.BACKGROUND):
            for _ in range(most):
                if not (task := tasks.claim(self.term, queue, "test")):
                    break
                self.do(task)

    def do(self, task):
        task.task.call(Slot(self.term, task.queue_name, 0, _handout), *task.args_kwargs["args"])
        task.set_successful(None)

    def sweep(self):
        Worker(self.term, 1, _handout)._sweep()

    def release(self, id="hw1"):
        decide(self.term.book(id), CLASS, Release())

    def scores(self, id="hw1"):
        return {grade.student: grade.final_score for grade in self.term.book(id).grades()}

    def _run(self, book, job):
        self.runs.append("public" if job.public_only else "search" if job.result else "all")
        if job.result:
            right = QuestionOutcome([Outcome("g", "A guess", True, "passed")], [])
            practice = {"guess": right} if job.result.wants_practice else {}
            return replace(job.result, searched=True, practice=practice, wants_practice=False), ""
        result = replace(self.school._result(book.assignment, job.work), searched=False)
        if job.public_only:
            check = [Outcome("p", "A public check", False, "passed")]
            questions = {
                name: QuestionResult(q.title, 1, q.max_score, {"p": 1}, QuestionOutcome(check, check))
                for name, q in result.questions.items()
            }
            result = replace(result, questions=questions)
        return result, ""


def _quick_queue(database):
    if Task._meta.db_table not in connection.introspection.table_names():
        with connection.schema_editor() as editor:
            editor.create_model(Task)


def _handout(assignment, out):
    with zipfile.ZipFile(path := out / f"{assignment.id}.zip", "w") as archive:
        archive.writestr("site.txt", assignment.course.config.site)
    return path
