"""The `mlcourse` command. It parses and prints. Each command imports its work, so that --help is quick."""

import gc
import io
import logging
import os
import sys
from pathlib import Path
from typing import Any

import click

from ..errors import CourseError
from . import authoring, backup, canvas, grading, quizzes, scaffold, serving, similarity, term, verifying
from .options import Warnings

COMMANDS_BY_ROLE = {
    "For anyone": {"demo": "Take a synthetic class from a download to a term's totals."},
    "For instructors, before an assignment": {
        "init": "Start a course of your own, with a secret seed.",
        "reschedule": "Move every due date to a new term.",
        "new": "Start an assignment.",
        "import": "Add an otter or nbgrader notebook as an assignment.",
        "verify": "Prove that the checks are right.",
        "handout": "Build what students get.",
        "bundle": "Build autograders for Gradescope and otter.",
        "updates": "Show what a later release changed in the assignments.",
    },
    "For running the site": {
        "serve": "Start the site, where students hand in and staff mark.",
        "invite": "Give a roster accounts, and links that sign them in.",
        "worker": "Add graders, on this machine or another.",
        "backup": "Write a term to one file.",
        "restore": "Make a term from such a file.",
    },
    "For TAs": {
        "grade": "Grade a download, or regrade what is kept.",
        "replay": "Show a student's failed checks in full.",
        "log": "List attempts and decisions.",
        "export": "Fill in the LMS's grade sheet.",
        "pack": "Zip the feedback pages.",
        "canvas": "Pull submissions and push grades through Canvas's API.",
    },
    "For instructors, afterwards": {
        "similar": "List the matches between similar work.",
        "quiz": "Print problems to work by hand, with a key.",
        "viva": "Write questions on each student's own code.",
        "term": "Total the term.",
    },
}


class _Commands(click.Group):
    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for role, commands in COMMANDS_BY_ROLE.items():
            with formatter.section(role):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])

    def invoke(self, context: click.Context) -> Any:
        handler = context.meta["warnings"] = Warnings()
        (logger := logging.getLogger("autograder")).addHandler(handler)
        try:
            return super().invoke(context)
        except (CourseError, OSError) as error:
            raise click.ClickException(str(error)) from None
        finally:
            handler.flush()
            logger.removeHandler(handler)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--course", type=click.Path(path_type=Path), metavar="DIR", help="The folder with grading.yml.")
@click.version_option(package_name="mlcourse")
@click.pass_context
def main(context: click.Context, course: Path | None) -> None:
    """An autograded course in statistical machine learning. Start with `mlcourse demo`."""
    context.obj = course
    gc.set_threshold(50_000)  # a term is many small objects, and few of them are garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected on Windows, it cannot spell every name
        sys.stdout.reconfigure(errors="backslashreplace")
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"


for _command in (
    *grading.COMMANDS,
    *term.COMMANDS,
    *similarity.COMMANDS,
    *authoring.COMMANDS,
    *scaffold.COMMANDS,
    quizzes.quiz,
    *serving.COMMANDS,
    *backup.COMMANDS,
    verifying.verify,
    canvas.canvas,
):
    main.add_command(_command)
