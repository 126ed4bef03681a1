"""The `mlcourse` command. It parses and prints. Each command imports its work, so that --help is quick."""

import os
from pathlib import Path
from typing import Any

import click

from ..errors import CourseError
from . import canvas, grading, integrity, keeping, publishing, serving, term, verifying


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (CourseError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--course", type=click.Path(path_type=Path), metavar="DIR", help="The folder with grading.yml.")
@click.version_option(package_name="mlcourse")
@click.pass_context
def main(context: click.Context, course: Path | None) -> None:
    """An autograded course in statistical machine learning. Start with `mlcourse demo`."""
    context.obj = course
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"


for _command in (
    *grading.COMMANDS,
    *term.COMMANDS,
    *integrity.COMMANDS,
    *publishing.COMMANDS,
    *keeping.COMMANDS,
    serving.serve,
    verifying.verify,
    canvas.canvas,
):
    main.add_command(_command)
