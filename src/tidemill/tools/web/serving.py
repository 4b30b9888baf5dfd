"""`tidemill run --web`: a game's site on loopback, rebuilt and reloaded on each save."""

import json
import mimetypes
import os
import subprocess
import sys
import tempfile
import threading
import webbrowser
from contextlib import suppress
from hashlib import blake2b
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from tidemill.platform import detection
from tidemill.tools.options.arguments import Options
from tidemill.tools.options.conflicts import refuse_conflicts

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8777  # Saves belong to a port, so the same one is used when it is free.
HEARTBEAT_SECONDS = 15
TYPES = {".js": "text/javascript", ".html": "text/html; charset=utf-8"}  # Windows may not know.


class Server(ThreadingHTTPServer):
    """Serves the newest good build from memory, and tells open pages about each new one."""

    allow_reuse_address = sys.platform != "win32"  # There it would share a port that is in use.

    def __init__(self, port: int) -> None:
        super().__init__((LOOPBACK, port), Handler)
        self.files: dict[str, bytes] = {}
        self.news = {"name": "", "errors": ""}
        self.changed = threading.Condition()

    def show(self, files: dict[str, bytes]) -> None:
        name = blake2b(files["game.json"] + files["index.html"], digest_size=8).hexdigest()
        described = json.dumps(json.loads(files["game.json"]) | {"live": name})
        self.files = files | {"game.json": described.encode()}
        self._announce(name, "")

    def show_errors(self, errors: str) -> None:
        self._announce(self.news["name"], errors)

    def _announce(self, name: str, errors: str) -> None:
        with self.changed:
            self.news = {"name": name, "errors": errors}
            self.changed.notify_all()


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        name = urlsplit(self.path).path.removeprefix("/") or "index.html"
        # Another site could otherwise read the game, by pointing a name of its own at loopback.
        if self.headers.get("Host", "").rpartition(":")[0] not in (LOOPBACK, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return
        with suppress(ConnectionError):
            if name == "builds":
                self._stream_news()
            elif (data := self.server.files.get(name)) is None:
                self.send_error(HTTPStatus.NOT_FOUND)
            else:
                kind = TYPES.get(os.path.splitext(name)[1]) or mimetypes.guess_type(name)[0]
                self._begin(kind or "application/octet-stream")
                self.wfile.write(data)

    def _begin(self, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()

    def _stream_news(self) -> None:
        self._begin("text/event-stream")
        server, told = self.server, None
        while True:
            with server.changed:
                if server.news is told:
                    server.changed.wait(HEARTBEAT_SECONDS)
                news = server.news
            self.wfile.write(b":\n\n" if news is told else f"data: {json.dumps(news)}\n\n".encode())
            told = news

    def log_message(self, format: str, *arguments: object) -> None:
        """Print nothing for each request."""


def serve(options: Options) -> int:
    """Serve until Ctrl-C. It fails only if the first build does."""
    from watchfiles import watch

    refuse_conflicts(options)
    game = Path(options.game).resolve()
    try:
        server = Server(USUAL_PORT)
    except OSError:
        server = Server(0)
    with server:
        if not _rebuild(server, options):
            return 1
        threading.Thread(target=server.serve_forever, name="tidemill web", daemon=True).start()
        link = f"http://{LOOPBACK}:{server.server_port}/{_fragment(options)}"
        print(f"Playing at {link} until Ctrl-C", flush=True)
        if options.display == "auto" and detection.may_have_display():
            webbrowser.open(link)
        try:
            for _ in watch(game if game.is_dir() else game.parent, ignore_permission_denied=True):
                _rebuild(server, options)
        finally:
            server.shutdown()
    return 0


def _fragment(options: Options) -> str:
    given = {
        "seed": options.seed,
        "renderer": None if options.renderer == "auto" else options.renderer,
        "join": options.join or options.connect,
    }
    query = urlencode({name: value for name, value in given.items() if value is not None})
    return query and f"#{query}"


def _rebuild(server: Server, options: Options) -> bool:
    """Build in a new process, so that nothing of the last version's modules or assets is left."""
    flags = [f"--define={symbol}" for symbol in options.define] + ["--release"] * options.release
    flags += [
        f"--{name}={vars(options)[name]}" for name in ("scene", "title") if vars(options)[name]
    ]
    with tempfile.TemporaryDirectory(prefix="tidemill-") as folder:
        command = [sys.executable, "-m", "tidemill", "build", "--web", "-o", folder, *flags]
        done = subprocess.run([*command, "--", options.game], capture_output=True)
        errors = done.stderr.decode(errors="replace")
        print(errors, end="", file=sys.stderr, flush=True)
        if done.returncode:
            server.show_errors(errors or f"The build stopped with code {done.returncode}.")
        else:
            server.show({path.name: path.read_bytes() for path in Path(folder).iterdir()})
    return not done.returncode
