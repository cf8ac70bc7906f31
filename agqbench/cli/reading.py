"""What `ask` and `predict` share: the options that say how a file is read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)


def file_options(command: Command) -> Command:
    for option in (
        click.option(
            "--header/--no-header",
            default=None,
            help="Without one, the columns are column1, column2, ...",
        ),
        click.option("--sheet", metavar="NAME", help="Of an xlsx file.  [default: the first]"),
        click.option("--decimal", metavar=".|,", help="Where the file leaves 1,234 open."),
        click.option(
            "--date-order", metavar="dmy|mdy|ymd", help="Where a column leaves 05/03/2024 open."
        ),
        click.option("--encoding", help="Of a text file.  [default: utf-8]"),
    ):
        command = option(command)
    return command
