"""The command line. Commands parse, call and print; they import heavy modules only when run."""

import io
import logging
import signal
import sys
import threading
from typing import Any

import click

from agqbench import __version__
from agqbench.cli.answers import answers
from agqbench.cli.ask import ask
from agqbench.cli.export import export
from agqbench.cli.listings import datasets, strategies
from agqbench.cli.predict import predict
from agqbench.cli.report import report
from agqbench.cli.run import run
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import for_terminal


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when output is piped to `head`.
        except (AgqbenchError, OSError) as error:
            lines = map(for_terminal, str(error).split("\n"))
            raise click.ClickException("\n".join(lines)) from None


@click.group(
    cls=_Commands,
    commands=[run, report, datasets, strategies, ask, answers, export, predict],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def main() -> None:
    """Active learning with generalized queries: run experiments, or interview an expert."""
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):  # A console need not have every character.
            stream.reconfigure(errors=errors)
    if threading.current_thread() is threading.main_thread():
        # A plain `kill` ends a command as Ctrl-C does, so that it tidies up.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))
    # Warnings are plain sentences. Left without a handler, the OpenML client would set its own.
    logging.root.addHandler(logging.lastResort or logging.NullHandler())
