"""The command, the running site and a browser: all that the rehearsal touches the product with."""

import os
import socket
import subprocess
import sys
import time
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import urljoin

import requests
from bs4 import BeautifulSoup

PATIENCE = 600  # seconds


def wait_for(condition, what):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end, f"Gave up waiting for {what}."
        time.sleep(1)


class Stage:
    """A folder, a clock and at most one running site."""

    def __init__(self, folder, now):
        self.folder, self.server, self.log = folder, None, folder / "site.log"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("MLCOURSE_")}
        self.env["PYTHONPATH"] = str(Path(__file__).with_name("clock"))
        self.env["REHEARSAL_CLOCK"] = str(folder / "offset")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.set_clock(now)

    def set_clock(self, now):
        self.now = now
        (self.folder / "next").write_text(str(now.timestamp() - time.time()))
        (self.folder / "next").replace(self.folder / "offset")
        if self.server:
            wait_for(self._is_up_to_date, f"the site and its worker to reach {now}")

    def _is_up_to_date(self):
        health = Browser(self.url).session.get(f"{self.url}/health", timeout=PATIENCE)
        return parsedate_to_datetime(health.headers["Date"]) >= self.now and health.json()["workers"]

    def run(self, *arguments, cwd="course", succeeds=True):
        """Runs `mlcourse`, and returns all that it printed."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with self._start(arguments, cwd, **streams) as process:
            said = process.communicate()[0]
        print(f"[{self.now:%b %d %H:%M}] $ mlcourse", *arguments, f"\n{said}")
        assert (process.returncode == 0) == succeeds and "Traceback" not in said, said
        return said

    def _start(self, arguments, cwd, **streams):
        command = [sys.executable, "-m", "autograder", *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder / cwd, env=self.env, text=True, **streams)

    def serve(self, term):
        """Starts the site, and returns a browser that has opened the printed link."""
        with self.log.open("a") as log:
            arguments = ["serve", term, "--port", self.port, "--jobs", 1]
            self.server = self._start(arguments, "course", stdout=subprocess.PIPE, stderr=log)
        link = next((word for line in self.server.stdout for word in line.split() if "?token=" in word), None)
        assert link, self.log.read_text()
        return Browser(self.url).open(link)

    def stop(self):
        if server := self.server:
            self.server = None
            server.terminate()
            server.communicate(timeout=PATIENCE)


class Browser:
    """One person's window. It follows only links and forms that its page has."""

    def __init__(self, url):
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False  # no proxy
        self.session.headers.update(Accept="text/html", Connection="close")

    def fetch(self, address):
        response = self.session.get(urljoin(self.url, address), timeout=PATIENCE)
        assert response.ok, f"{address}: {response.status_code} {response.text}"
        return response

    def open(self, address):
        return self._show(self.fetch(address))

    def _show(self, response):
        self.url, self.page = response.url, BeautifulSoup(response.text, "html.parser")
        return self

    @property
    def text(self):
        return " ".join(self.page.get_text(" ").split())

    def link(self, words):
        return next((a["href"] for a in self.page.select("a[href]") if words in a.get_text()), None)

    def click(self, words):
        assert (address := self.link(words)), f"No link '{words}' in: {self.text}"
        return self.open(address)

    def submit(self, selector, files=None, status=200, **typed):
        """Sends the form that is, or holds, what `selector` finds. Staff's pages send theirs by script."""
        assert (found := self.page.select_one(selector)), f"No {selector} in: {self.text}"
        form = found if found.name == "form" else found.find_parent("form")
        data = {}
        for field in [*form.select("input[name]"), *[found] * found.has_attr("name")]:
            if field.get("type") not in ("file", "checkbox", "radio") or field.has_attr("checked"):
                data.setdefault(field["name"], []).append(field.get("value", ""))
        token, headers = self.page.body and self.page.body.get("data-token"), {}
        if token:
            data |= {"csrfmiddlewaretoken": token, "seen": self.page.select_one("#top")["data-seen"]}
            headers = {"Accept": "application/json"}
        address = urljoin(self.url, form.get("action", ""))
        response = self.session.post(address, data | typed, files=files, headers=headers, timeout=PATIENCE)
        assert response.status_code == status, f"{address}: {response.status_code} {response.text}"
        return self.open(response.json().get("go", self.url)) if token else self._show(response)
