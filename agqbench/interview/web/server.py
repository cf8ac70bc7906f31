"""Where the page listens, and who may see it."""

import ipaddress
import logging
import re
import secrets
import socket
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from flask import Request, Response
from waitress.server import create_server

from agqbench.interview.core import Interview
from agqbench.interview.screen import Screen
from agqbench.interview.web.pages import make_app
from agqbench.support.errors import AgqbenchError

_SECRET = re.compile(r"[0-9a-f]{32}")
_LARGEST_REQUEST = 1024**2
_UNENCRYPTED = (
    "Anyone with the address can see rows of the table, and answer. "
    "The connection is not encrypted, so use it only on a network that you trust."
)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, place = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(place[:2], family=family)
    except (OSError, UnicodeError) as error:
        raise AgqbenchError(
            f"cannot listen on {host}, port {port} ({error}). "
            "Check --host, or take a free port with --port 0."
        ) from None


def serve(screen: Screen, interview: Interview, listener: socket.socket, journal: Path) -> None:
    """Until Ctrl-C. One thread runs the app, so requests take their turns and need no lock."""
    secret = secret_for(journal)
    is_local = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    app = guarded(make_app(interview, secret), secret, is_local)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Waiting in turn is no fault.
    server = create_server(
        app, sockets=[listener], threads=1, max_request_body_size=_LARGEST_REQUEST
    )
    interview.question()  # The first takes longest, so it is found before anybody waits for it.
    screen.say()
    screen.say("The interview is at this address, until you press Ctrl-C:")
    screen.say(address(listener, secret), "bold", wrap=False)
    if not is_local:
        screen.say(_UNENCRYPTED, "yellow")
    server.run()


def address(listener: socket.socket, secret: str) -> str:
    host, port, *_ = listener.getsockname()
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}/{secret}/" if ":" in host else f"http://{host}:{port}/{secret}/"


def secret_for(journal: Path) -> str:
    """It outlasts a restart, so that an open page still works. The journal may be passed on, so
    the secret has a file of its own."""
    file = journal.with_name(f"{journal.name}.secret")
    if file.exists() and _SECRET.fullmatch(kept := file.read_text(errors="replace").strip()):
        return kept
    secret = secrets.token_hex(16)
    file.unlink(missing_ok=True)
    file.touch(mode=0o600, exist_ok=False)
    file.write_text(f"{secret}\n")
    return secret


def guarded(app: WSGIApplication, secret: str, is_local: bool) -> WSGIApplication:
    """The app under /SECRET/. There is no cookie that another site could ride on."""

    def guard(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given, request = shift_path_info(environ) or "", Request(environ)
        if not secrets.compare_digest(given.encode(), secret.encode()):
            refusal = "This is not the interview's address. Use the whole one that was printed."
        elif is_local and not _names_this_machine(request.host):
            refusal = "This interview is open only to the machine that it runs on."
        elif request.method == "POST" and _is_from_elsewhere(request):
            refusal = "Answers are taken only from the interview's own page."
        else:
            return app(environ, start_response)
        return Response(refusal, 403, mimetype="text/plain")(environ, start_response)

    return guard


def _names_this_machine(host: str) -> bool:
    """Another site can point a name of its own at 127.0.0.1."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _is_from_elsewhere(request: Request) -> bool:
    """As the browser tells it. Programs send neither header."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin.partition("://")[2] != request.host
