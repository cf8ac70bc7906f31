"""One ARFF file from OpenML, under a deadline: the client itself would wait for ever."""

import logging
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, MutableMapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agqbench.support.errors import AgqbenchError

SECONDS_TO_ANSWER = 8.0
SECONDS_TO_DOWNLOAD = 120.0


class UnreachableError(AgqbenchError):
    """OpenML as a whole is out of reach, so asking for another data set is of no use."""


@dataclass(frozen=True)
class Download:
    arff: Path
    target: str | None
    ignore: list[str]
    """Columns that OpenML marks as row identifiers or as not to be learned from."""


@contextmanager
def downloading(openml_id: int) -> Iterator[Download]:
    """Yield a download, whose file lasts as long as the block."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with _client(Path(folder)) as openml:
            get = openml.datasets.get_dataset
            _call(lambda: get(openml_id, download_data=False), SECONDS_TO_ANSWER)
            found = _call(lambda: get(openml_id, download_data=True), SECONDS_TO_DOWNLOAD)
        ignore = [found.row_id_attribute, *(found.ignore_attribute or ())]
        yield Download(
            Path(found.data_file), found.default_target_attribute, [*filter(None, ignore)]
        )


@contextmanager
def _client(folder: Path) -> Iterator[Any]:
    """The openml package with an empty cache and one try; its settings are put back afterwards."""
    import openml

    # The client writes its cache in place, and would later take a torn file for a whole one.
    settings: dict[str, Any] = {"_root_cache_directory": folder, "connection_n_retries": 1}
    if server := os.environ.get("AGQBENCH_OPENML_SERVER"):
        settings |= {"server": server, "apikey": ""}
    with (
        _overriding(vars(openml.config), settings),
        _overriding(os.environ, {"OPENML_SKIP_PARQUET": "true"}),  # It would use plain HTTP.
        _quiet(),
    ):
        yield openml


@contextmanager
def _quiet() -> Iterator[None]:
    """The client warns through the root logger of things that users cannot act on."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)


@contextmanager
def _overriding(settings: MutableMapping[str, Any], changes: dict[str, Any]) -> Iterator[None]:
    before = {key: settings[key] for key in changes if key in settings}
    settings.update(changes)
    try:
        yield
    finally:
        for key in changes:
            del settings[key]
        settings.update(before)


def _call(request: Callable[[], Any], seconds: float) -> Any:
    from openml.exceptions import OpenMLServerException

    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(request())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()  # A stuck daemon does not hold up the exit.
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise UnreachableError(f"OpenML did not answer within {seconds:g} seconds.") from None
    except OpenMLServerException as error:
        raise AgqbenchError(f"OpenML says: {error.message:.200}.") from None
    except Exception as error:  # The client lets through whatever its own libraries raise.
        kinds = {kind.__name__ for kind in type(error).__mro__}
        if "ConnectionError" in kinds:
            raise UnreachableError("OpenML cannot be reached.") from None
        if kinds & {"OpenMLHashException", "ChunkedEncodingError"}:
            raise AgqbenchError("the download from OpenML was cut short or damaged.") from None
        if status := re.search(r"Status code: (\d+)", str(error)):  # The rest is a web page.
            raise AgqbenchError(f"OpenML answered with HTTP status {status[1]}.") from None
        raise AgqbenchError(f"OpenML failed: {' '.join(str(error).split()):.200}.") from None
