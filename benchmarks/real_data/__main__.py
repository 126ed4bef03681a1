"""`python -m benchmarks.real_data [ID...]`."""

import click

from . import ASSIGNMENTS, table


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, type=click.Choice(ASSIGNMENTS))
def main(ids: tuple[str, ...]) -> None:
    """Prints the real-data results of these assignments, or of all, as one Markdown table."""
    click.echo(table(dict.fromkeys(ids or ASSIGNMENTS)))


if __name__ == "__main__":
    main()
