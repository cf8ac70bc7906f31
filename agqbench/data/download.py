"""One ARFF file from OpenML, under a deadline: the client itself would wait for ever."""

import logging
import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, MutableMapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agqbench.support.errors import AgqbenchError

SECONDS_TO_CONNECT = 3.0
SECONDS_TO_ANSWER = 15.0
SECONDS_TO_DOWNLOAD = 120.0
PAUSES = 0.5, 1.0, 2.0
"""Before each further try."""
_MOST_SILENCES = 2
_BUSY = 107  # OpenML's code for a database that does not answer.


class UnreachableError(AgqbenchError):
    """OpenML as a whole is out of reach, so asking for another data set is of no use."""


class _Hiccup(AgqbenchError):
    """A fault that may pass."""


class _Dropped(_Hiccup, UnreachableError):
    pass


class _Silence(_Dropped):
    pass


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
            _retried(lambda: get(openml_id, download_data=False), SECONDS_TO_ANSWER)
            found = _retried(lambda: get(openml_id, download_data=True), SECONDS_TO_DOWNLOAD)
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


def _retried(request: Callable[[], Any], seconds: float) -> Any:
    silences = 0
    for pause in PAUSES:
        try:
            return _once(request, seconds)
        except _Hiccup as fault:
            silences += isinstance(fault, _Silence)
            if silences == _MOST_SILENCES:
                raise
            time.sleep(pause)
    return _once(request, seconds)


def _once(request: Callable[[], Any], seconds: float) -> Any:
    import requests
    from openml.exceptions import OpenMLHashException, OpenMLServerException

    outcome = _in_background(request)
    is_slow = not wait([outcome], min(seconds, SECONDS_TO_CONNECT)).done
    if is_slow and not _is_connectable() and not outcome.done():
        raise UnreachableError("OpenML cannot be reached.")
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise _Silence(f"OpenML did not answer within {seconds:g} seconds.") from None
    except OpenMLServerException as error:
        fault = _Hiccup if error.code == _BUSY else AgqbenchError
        raise fault(f"OpenML says: {error.message:.200}.") from None
    except requests.ConnectionError:
        raise _Dropped("OpenML cannot be reached.") from None
    except (OpenMLHashException, requests.exceptions.ChunkedEncodingError):
        raise _Hiccup("the download from OpenML was cut short or damaged.") from None
    except Exception as error:  # The client lets through whatever its own libraries raise.
        if status := re.search(r"Status code: (\d+)", str(error)):  # The rest is a web page.
            raise _Hiccup(f"OpenML answered with HTTP status {status[1]}.") from None
        raise _Hiccup(f"OpenML failed: {' '.join(str(error).split()):.200}.") from None


def _is_connectable() -> bool:
    """Tells a slow server, which is worth the wait, from a network that swallows every packet."""
    import openml
    import requests

    timeouts = SECONDS_TO_CONNECT, 0.01
    probe = _in_background(lambda: requests.head(openml.config.server, timeout=timeouts))
    is_done = wait([probe], SECONDS_TO_CONNECT + 1).done  # Looking up a name has no timeout.
    return bool(is_done) and not isinstance(probe.exception(), requests.ConnectTimeout)


def _in_background(request: Callable[[], Any]) -> "Future[Any]":
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(request())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()  # A stuck daemon does not hold up the exit.
    return outcome
