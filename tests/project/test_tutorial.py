"""Follows docs/tutorial.md as a reader would."""

import doctest
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import requests

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)
SHELL = {
    "env": os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
    "stdout": subprocess.PIPE,
    "stderr": subprocess.STDOUT,
    "encoding": "utf-8",
}


def run(commands, folder):
    """Gives what the commands print, and the folder that they end in. Only a student's checks may fail."""
    script = commands.replace("python check.py", "! python check.py") + "pwd"
    done = subprocess.run(["bash", "-ec", script], cwd=folder, **SHELL)
    assert done.returncode == 0, done.stdout
    *printed, folder = done.stdout.splitlines()
    return "\n".join(printed), Path(folder)


def visit(command, folder):
    with subprocess.Popen([*command.split(), "--port", "0"], cwd=folder, **SHELL) as site:
        try:
            printed = site.stdout.readline()
            assert printed.startswith("Open http://127.0.0.1:"), printed
            with requests.Session() as browser:
                browser.trust_env = False
                assert browser.get(printed.split()[1], timeout=60).status_code == 200
        finally:
            site.send_signal(signal.SIGINT)
            site.communicate()
    assert site.returncode == 0
    return printed


@pytest.mark.exhaustive
def test_its_commands_print_what_it_shows(tmp_path, needs_confinement):
    folder, text = tmp_path, PAGE.read_text("utf-8")
    blocks = BLOCK.findall(text)
    assert sum(1 + bool(shown) for *_, shown in blocks) == text.count("```") // 2
    for lead, language, body, shown in blocks:
        if language != "sh":
            verb, name = re.search(r"(Save this as|Add this to the end of) `(.+)`:$", lead).groups()
            with (folder / name).open("w" if verb.startswith("Save") else "a") as file:
                file.write(body)
            continue
        printed, folder = (visit(body, folder), folder) if "serve" in body else run(body, folder)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, printed, flags), f"{body}\n{printed}"
