"""The real site, a real browser, and platforms that we did not write. `make test-lti` installs those."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture
def installed():
    if not (folder := os.environ.get("MLCOURSE_PLATFORMS")):
        pytest.skip("run `make test-lti`")
    return Path(folder).resolve()


@pytest.fixture
def start():
    """Starts a server, and returns the first line that it prints with `http` in it."""
    with contextlib.ExitStack() as stack:

        def run(*command, **options):
            process = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
            )
            stack.callback(process.communicate)
            stack.callback(process.terminate)
            return next(line for line in process.stdout if "http" in line).strip()

        yield run


@pytest.fixture
def address():
    """Where the site will be. The platforms are at `localhost`, which to a browser is another site."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"http://127.0.0.1:{free.getsockname()[1]}"


@pytest.fixture
def serve(start, address, tmp_path, toy_root):
    """Runs `mlcourse serve`, and returns its link."""

    def run(**variables):
        options = ["--port", address.rpartition(":")[2], "--jobs", "1", "--course", toy_root]
        command = [sys.executable, "-m", "autograder", "serve", tmp_path / "term", *options]
        return start(*command, env=os.environ | variables).split()[-1]

    return run


@pytest.fixture
def new_page(address):
    """Opens a browser of somebody's own, which blocks third-party cookies and reaches only loopback."""
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--test-third-party-cookie-phaseout", only_loopback],
        )
        expect.set_options(timeout=60_000)

        def run():
            context = chromium.new_context(base_url=address)
            context.set_default_timeout(60_000)
            return context.new_page()

        yield run
