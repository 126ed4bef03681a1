"""Runs `mlcourse` in forks of one warm interpreter, which spares each test a second of imports.

A line of JSON on standard input asks for a run, and the answer is a line with its exit code.
"""

import gc
import importlib
import json
import os
import sys

from autograder.cli import main
from autograder.grading.otter_runs import _import_test_files
from autograder.reports import templating

for module in (
    "autograder.services.grade",
    "autograder.services.export",
    "autograder.cli.tables",
    "autograder.authoring",
    "autograder.authoring.verify.run",
):
    importlib.import_module(module)
_import_test_files()
for page in ("feedback.html", "report.html", "staff_base.html", "staff_student.html"):
    templating.template(page)
gc.freeze()

for line in sys.stdin:
    if pid := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
        continue
    request = json.loads(line)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    for descriptor, path in enumerate([os.devnull, request["stdout"], request["stderr"]]):
        os.dup2(os.open(path, os.O_RDWR), descriptor)
    main(request["arguments"], prog_name="mlcourse")
