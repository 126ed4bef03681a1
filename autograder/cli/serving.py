"""`mlcourse serve`, `invite` and `worker`."""

import os
import signal
import sys
import threading
from pathlib import Path

import click

from ..errors import CourseError
from .options import FILE, FOLDER, GRADED, course_option, given_root, next_step, warn, warnings

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_JOBS = min(max(_CORES, 2), 8)


@click.command()
@click.argument("folder", metavar="TERM", type=FOLDER)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The port to listen on. [default: 8642, or any that is free]",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--url", default="", help="The address of the TLS proxy. [default: `site` in grading.yml]")
@click.option(
    "--jobs",
    type=click.IntRange(0),
    default=_JOBS,
    help="Hand-ins to check at once. 0 leaves that to `worker`.",
)
@click.option("--check", is_flag=True, help="Run Django's deployment checks, and serve nothing.")
@course_option
def serve(
    folder: Path, port: int | None, host: str, url: str, jobs: int, check: bool, root: Path | None
) -> None:
    """Start the course's site, with its workers, on a term's folder. A new folder becomes a term."""
    from ..services.site.opening import open_or_start
    from ..web import server

    def announce(address: str) -> None:
        click.echo(f"Open {address}")
        click.echo("Whoever has that address can see and change every grade. Ctrl-C stops the site.")

    warnings().at_once = True
    term = open_or_start(folder, given_root(root))
    if term.is_past:
        warn(
            f"The course has been rescheduled, so {folder} takes no more work. A new term needs a new folder."
        )
    if check:
        if faults := server.deployment_faults(term, url):
            raise CourseError("\n".join([*faults, "Give the https address of a TLS proxy as --url."]))
        click.echo("Django's deployment checks found nothing.")
        return
    server.serve(term, host, port, url, jobs, announce)
    click.echo("Stopped. Every decision is saved.")
    next_step("`mlcourse export`, or `mlcourse term` for the totals.")


@click.command()
@click.argument("folder", metavar="TERM", type=FOLDER)
@click.option("--roster", type=FILE, required=True, help="A class list, with a column of ids or addresses.")
@click.option(
    "--role",
    type=click.Choice(["student", "marker", "ta", "instructor"]),
    default="student",
    show_default=True,
    help="Their role.",
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The sheet of links."
)
@click.option(
    "--url", default="", help="The site's address. [default: `site` in grading.yml, or as last served]"
)
@click.option(
    "--mail/--no-mail", default=True, help="Mail those who have never signed in, if SMTP is set up."
)
@course_option
def invite(folder: Path, roster: Path, role: str, out: Path, url: str, mail: bool, root: Path | None) -> None:
    """Give everyone on a roster an account, and write a link for each that signs them in once."""
    from ..course.config import site_address
    from ..lms.sheets.roster import read_roster
    from ..services.site.invitations import INVITATION_DAYS, invite_all, links_table
    from ..services.site.opening import open_or_start
    from ..text import count_of

    try:
        url = site_address(url)
    except ValueError as fault:
        raise click.BadParameter(str(fault), param_hint="--url") from None
    if out.resolve() == roster.resolve():
        raise CourseError("--out is the roster itself. Give another file.")
    members = read_roster(roster).members
    if any(member.group for member in members):
        warn(f"The groups in {roster} count only where you give it to `mlcourse grade --roster`.")
    people = [member.person for member in members]
    term = open_or_start(folder, given_root(root))
    out.parent.mkdir(parents=True, exist_ok=True)
    out.touch(0o600)
    sent = invite_all(term, people, role, url, mail)
    out.chmod(0o600)
    out.write_bytes(links_table(sent.links))
    click.echo(
        f"Wrote {count_of(len(sent.links), 'link')} to {out}. Each works once, within {INVITATION_DAYS} days."
    )
    if sent.mailed:
        click.echo(f"Mailed {sent.mailed} of them.")
    for text in sent.faults:
        warn(text)
    next_step(f"give each person their own link, and keep `mlcourse serve` running at {sent.base}.")


@click.command()
@click.argument("folder", metavar="TERM", type=GRADED)
@click.option("--jobs", type=click.IntRange(1), default=_JOBS, help="Hand-ins to check at once.")
@click.option("--supervised", is_flag=True, hidden=True, help="End when standard input does.")
@course_option
def worker(folder: Path, jobs: int, supervised: bool, root: Path | None) -> None:
    """Add graders to a term's site, from this machine or another that shares its database and folder."""
    from ..authoring import build_handout
    from ..services.opening import open_term
    from ..services.queue.worker import Worker
    from ..services.site.mail import SERVER_VARIABLE
    from ..services.workspace import workspace

    warnings().at_once = True
    os.environ.pop(SERVER_VARIABLE, None)
    term = open_term(folder, given_root(root))
    own = Worker(term, jobs, build_handout)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: own.stop())

    def stop_with_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        own.stop()

    if supervised:
        threading.Thread(target=stop_with_input, daemon=True).start()
    with workspace(term.staff) as space:
        os.environ["TMPDIR"] = str(space.temporary)  # so that the next run clears what a killed grader leaves
        own.run(lambda: None if supervised else click.echo(f"Grading for {term.folder}. Ctrl-C stops this."))
        own.close()


COMMANDS = [serve, invite, worker]
