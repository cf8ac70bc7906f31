"""The real openml client against a server on loopback."""

import hashlib
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from agqbench import load_dataset
from agqbench.cli.listings import datasets
from agqbench.data import download
from agqbench.data.sources import DatasetLoader
from agqbench.support.errors import AgqbenchError

ARFF = (
    b"@relation r\n@attribute y {p,q}\n@attribute serial real\n@attribute a integer\n@data\n"
    b"p,7,300\nq,8,2\np,9,1\n"
)
DESCRIPTION = """<oml:data_set_description xmlns:oml="http://openml.org/openml">
<oml:id>{id}</oml:id><oml:name>r</oml:name><oml:version>1</oml:version>
<oml:description>d</oml:description><oml:format>ARFF</oml:format><oml:status>active</oml:status>
<oml:url>{root}/file.arff</oml:url><oml:parquet_url>{root}/bucket/file.pq</oml:parquet_url>
<oml:default_target_attribute>y</oml:default_target_attribute>
<oml:row_id_attribute>serial</oml:row_id_attribute><oml:md5_checksum>{md5}</oml:md5_checksum>
</oml:data_set_description>"""
UNKNOWN = b"""<oml:error xmlns:oml="http://openml.org/openml">
<oml:code>111</oml:code><oml:message>Unknown dataset</oml:message></oml:error>"""


class OpenML(BaseHTTPRequestHandler):
    def do_GET(self):
        server, is_file = self.server, self.path.endswith(".arff")
        server.requests.append(self.path)
        hiccup = server.hiccups.pop(0) if server.hiccups else None
        if hiccup == "slow":
            server.closing.wait(0.6)
        if hiccup == "drop":
            self.close_connection = True
        elif hiccup == "503":
            self.reply(503, b"<html><body>Busy</body></html>")
        elif hiccup == "107":
            self.reply(412, UNKNOWN.replace(b"111", b"107"))
        elif (
            hiccup == "silence"
            or server.fault == "silence"
            or (server.fault == "stall" and is_file)
        ):
            server.closing.wait()
        elif server.fault == "503":
            self.reply(503, b"Service Unavailable")
        elif server.fault == "unknown":
            self.reply(412, UNKNOWN)
        elif not is_file:
            facts = {"id": self.path.split("/")[-1], "md5": hashlib.md5(ARFF).hexdigest()}
            self.reply(200, DESCRIPTION.format(root=server.root, **facts).encode())
        elif server.fault == "cut":
            self.reply(200, ARFF[:-6], len(ARFF))
        else:
            self.reply(200, ARFF[:-6] if server.fault == "short" else ARFF)

    def reply(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), OpenML) as server:
        server.root = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.fault, server.closing = [], None, threading.Event()
        server.hiccups = []
        monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
        monkeypatch.setenv("AGQBENCH_OPENML_SERVER", f"{server.root}/api/v1/xml")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in "XDG_CONFIG_HOME", "XDG_CACHE_HOME":
            monkeypatch.setenv(name, str(tmp_path / "home"))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_a_download_is_read_with_its_defaults_and_cached(server):
    features, target = load_dataset(1461)
    assert (features.to_dict("list"), list(target)) == ({"a": [300, 2, 1]}, ["p", "q", "p"])
    assert list(load_dataset("1461", numeric=["serial"])[0]) == ["serial", "a"]
    assert server.requests == ["/api/v1/xml/data/1461", "/file.arff"]


def test_the_client_is_left_as_it_was(server):
    import openml

    before = openml.config.get_config_as_dict(), dict(os.environ)
    load_dataset(1461)
    assert (openml.config.get_config_as_dict(), dict(os.environ)) == before


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("503", "503"),
        ("unknown", "Unknown dataset"),
        ("cut", "cut short"),
        ("short", "cut short"),
        ("stall", "did not answer"),
    ],
)
def test_a_failed_download_leaves_nothing_behind(server, tmp_path, monkeypatch, fault, message):
    server.fault = fault
    with monkeypatch.context() as patch:
        if fault == "stall":
            patch.setattr(download, "SECONDS_TO_DOWNLOAD", 0.3)
        with pytest.raises(AgqbenchError, match=f"{message}.*openml-1461.arff.*--data-dir"):
            load_dataset(1461)
    assert not list(tmp_path.glob("cache/**/*.*"))
    server.fault = None
    assert len(load_dataset(1461)[0]) == 3


def test_silence_is_waited_for_on_one_data_set_only(server, monkeypatch):
    monkeypatch.setattr(download, "SECONDS_TO_ANSWER", 0.5)
    server.fault = "silence"
    loader = DatasetLoader()
    for name in "sonar", "colic", "mushroom":
        with pytest.raises(AgqbenchError, match=f"{name} .* did not answer"):
            loader.load(name)
    assert len(server.requests) <= 2
    assert len(loader.load("vote").target) == 435


def test_a_catalogue_set_must_have_its_known_shape(server):
    with pytest.raises(AgqbenchError, match=r"not 60 and \(111, 97\)"):
        load_dataset("sonar")
    assert DatasetLoader().whereabouts("sonar") is None


def test_fetch_names_every_set_that_it_could_not_get(server):
    server.shutdown()
    server.socket.close()
    failure = str(CliRunner().invoke(datasets, ["--fetch"]).exception)
    assert failure.count("cannot be reached") == 17
    assert "spambase.arff" in failure


@pytest.mark.parametrize("hiccup", ["503", "107", "drop", "silence", "slow"])
@pytest.mark.parametrize("before", [[], [None]], ids=["description", "file"])
def test_a_hiccup_costs_no_download(server, monkeypatch, hiccup, before):
    monkeypatch.setattr(download, "SECONDS_TO_CONNECT", 0.3)
    if hiccup == "silence":
        monkeypatch.setattr(download, "SECONDS_TO_ANSWER", 1)
        monkeypatch.setattr(download, "SECONDS_TO_DOWNLOAD", 1)
    server.hiccups += [*before, hiccup]
    loader = DatasetLoader()
    assert [len(loader.load(number).target) for number in (1461, 1462)] == [3, 3]


def test_an_unknown_data_set_is_asked_for_once(server):
    server.fault = "unknown"
    with pytest.raises(AgqbenchError, match="Unknown dataset"):
        load_dataset(1461)
    assert len(server.requests) == 1


def test_a_network_that_swallows_packets_is_not_waited_for(monkeypatch):
    """A listener whose queue is full ignores further connections, as such a network does."""
    monkeypatch.setattr(download, "SECONDS_TO_CONNECT", 0.3)
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
    ):
        monkeypatch.setenv(
            "AGQBENCH_OPENML_SERVER", f"http://127.0.0.1:{full.getsockname()[1]}/api/v1/xml"
        )
        with pytest.raises(AgqbenchError, match="cannot be reached"):
            load_dataset(1461)
