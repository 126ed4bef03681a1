"""`mlcourse serve`."""

from pathlib import Path

import click

from .options import GRADED, course_option, given_root, next_step, warnings


@click.command()
@click.argument("folder", metavar="TERM", type=GRADED)
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8642, or any that is free]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--url", default="", help="The address of the TLS proxy through which the team opens the app.")
@course_option
def serve(folder: Path, port: int | None, host: str, url: str, root: Path | None) -> None:
    """Start the marking app on a term's folder, or on one output folder."""
    from ..services.opening import open_folder
    from ..web import server

    def announce(address: str) -> None:
        click.echo(f"Open {address}")
        click.echo("Whoever has that address can see and change every grade. Ctrl-C stops the app.")

    warnings().at_once = True
    term, _ = open_folder(folder, given_root(root))
    server.serve(term, host, port, url, announce)
    click.echo("Stopped. Every decision is saved.")
    next_step("`mlcourse export`, or `mlcourse term` for the totals.")
