"""The command line: parse arguments, call the library, print."""

import logging
import sys
from collections.abc import Sequence

import typer

from senselib.cli import (
    applying,
    building,
    comparing,
    counting,
    discovering,
    evaluating,
    exporting,
    reporting,
    reviewing,
    showing,
)
from senselib.cli.options import Command
from senselib.cli.printing import printable_lines
from senselib.cli.progress import Progress
from senselib.errors import InputError, SenselibError

app = typer.Typer(
    help="One vector per word sense, from a corpus, a semantic network, or both.",
    epilog="Example: senselib demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_MODULES = building, applying, counting, showing, reviewing, evaluating, discovering, comparing, reporting, exporting
for _module in _MODULES:
    for _command, _example in _module.COMMANDS.items():
        app.command(cls=Command, epilog=f"Example: senselib {_example}")(_command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit 0 on success, 2 for bad input or settings, 1 otherwise."""
    log, handler = logging.getLogger("senselib"), Progress()
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="senselib")
    except SenselibError as error:
        handler.erase()
        print(printable_lines(f"Error: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
