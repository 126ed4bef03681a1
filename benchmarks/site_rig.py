"""A site on loopback for `benchmarks.site`: its term, its process, and the browsers that use it."""

import contextlib
import re
import socket
import subprocess
import sys
import time
from collections import defaultdict
from datetime import datetime, timedelta
from html import unescape
from pathlib import Path
from typing import Any

import psutil
import requests
import yaml
from django.conf import settings
from django.test import Client

from autograder.course import Course
from autograder.files import write_atomic
from autograder.lms.matching import Person
from autograder.services.opening import start_term
from autograder.services.site import handouts
from autograder.services.site.members import enrol
from autograder.web.settings import application
from autograder.web.site import Site

_STAFF = 8


class Rig:
    """A term of the shipped course in which every assignment is open, with students and staff signed in."""

    def __init__(self, folder: Path, students: int, signed_in: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{self._port}"
        self.term = term = start_term(folder / "term", self._course(folder / "course"))
        people = enrol(term, [Person([f"s{n:05}"], f"Sample {n}") for n in range(students)])
        staff = enrol(term, [Person([f"t{n}"], f"Sample TA {n}") for n in range(_STAFF)], "ta")
        for book in term.books.values():  # a site builds these once, long before a deadline
            handouts.note_built(book, handouts.sources_digest(book))
        application(Site(term))
        self.times: dict[str, list[float]] = defaultdict(list)  # of each kind of request
        with term.transaction():
            self.students = [Browser(self, row.user) for row in people[:signed_in]]
            self.staff = [Browser(self, row.user) for row in staff]
        self._server: subprocess.Popen[bytes] | None = None

    def _course(self, root: Path) -> Course:
        shipped = Course.shipped()
        config = shipped.config.model_dump(mode="json", exclude_unset=True)
        config["site"] = self.address
        config["parts"] = {"code": 50, "reasoning": 15, "challenge": 10, "written": 25}
        config["term"] = {"slip_days": 3}
        for days, own in enumerate(config["assignments"].values(), 2):
            own["due"] = (datetime.now() + timedelta(days=days)).date()
        write_atomic(root / "grading.yml", yaml.safe_dump(config, sort_keys=False))
        for name in ("assignments", "solutions", "data"):
            (root / name).symlink_to(shipped.root / name)
        return Course.open(root)

    def start(self, *options: str) -> None:
        """Runs `mlcourse serve`, and returns once it answers."""
        command = [sys.executable, "-m", "autograder", "serve", str(self.term.folder), f"--port={self._port}"]
        self._server = subprocess.Popen([*command, *options], stdout=subprocess.PIPE)
        assert self._server.stdout and self._server.stdout.readline()

    @property
    def process(self) -> psutil.Process:
        """The web process."""
        assert self._server
        return psutil.Process(self._server.pid)

    def cpu_seconds(self) -> tuple[float, float]:
        """Returns the CPU time so far of the web process, and of the worker with its graders."""
        rest = 0.0
        for child in self.process.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                rest += sum(child.cpu_times()[:4])
        return sum(self.process.cpu_times()[:2]), rest

    def kill(self) -> None:
        """Ends the web process with no warning."""
        assert self._server
        self._server.kill()
        self._server.wait()

    def close(self) -> None:
        """Ends it and all that it started."""
        if self._server and self._server.poll() is None:
            children = self.process.children(recursive=True)
            self.kill()
            for child in psutil.wait_procs(children, 10)[1]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()


class Browser:
    """One person's requests. Each is timed."""

    def __init__(self, rig: Rig, user: Any) -> None:
        (client := Client()).force_login(user)
        self._rig, self._http = rig, requests.Session()
        self._http.trust_env = False
        self._http.cookies.set(name := settings.SESSION_COOKIE_NAME, client.cookies[name].value)
        self.page, self.path = "", ""

    def ask(self, kind: str, method: str, path: str, **options: Any) -> requests.Response:
        """Makes a request, and raises unless it succeeds."""
        start = time.perf_counter()
        response = self._http.request(method, self._rig.address + path, timeout=120, **options)
        self._rig.times[kind].append(time.perf_counter() - start)
        response.raise_for_status()
        return response

    def show(self, kind: str, path: str) -> None:
        """Opens a page."""
        response = self.ask(kind, "GET", path)
        self.page, self.path = response.text, response.url.removeprefix(self._rig.address)

    def find(self, pattern: str) -> str:
        """Returns an attribute of the page."""
        return unescape(re.findall(pattern, self.page)[0])

    def hand_in(self, id: str, files: dict[str, str]) -> dict[str, Any]:
        """Hands in from the assignment's page, which must be open, and returns the receipt."""
        form = {"csrfmiddlewaretoken": self.find(r'csrfmiddlewaretoken" value="(.*?)"')}
        options = {
            "files": [("files", pair) for pair in files.items()],
            "headers": {"Accept": "application/json"},
        }
        return dict(self.ask("receipt", "POST", f"/course/{id}/hand-in", data=form, **options).json())

    def await_feedback(self, path: str, seconds: float) -> None:
        """Opens an attempt's page, and asks for its feedback as often as the page's script does."""
        self.show("student's page", path)
        start = time.monotonic()
        while "data-awaits" in self.page:
            if (response := self.ask("poll", "GET", f"{path}/feedback")).status_code == 200:
                return
            if (waited := time.monotonic() - start) > seconds:
                raise TimeoutError(path)
            time.sleep(max(float(response.headers["Ask-Again-In"]), min(waited / 5, 10)))

    def mark(self, id: str, question: str) -> None:
        """Opens the next unmarked answer, if there is one, and gives it the rubric's first item."""
        self.show("staff's page", f"/a/{id}/written/{question}/next")
        if 'id="item-1"' in self.page:
            form = {
                "csrfmiddlewaretoken": self.find(r'data-token="(.*?)"'),
                "seen": self.find(r'data-seen="(.*?)"'),
            }
            self.ask("mark", "POST", self.path, data=form | {"do": "item 1", "attempt": "1"})
