"""Fetching, from a loopback server. No test here knows a way to the public addresses."""

import hashlib
import io
import re
import socket
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

import mimlviz
from mimlviz import InputError, cli
from mimlviz.core.progress import Cancelled, listening
from mimlviz.data.fetch.public_sets import fetch
from mimlviz.data.sets.catalogue import PUBLIC_SETS, SiteSource, Source, folder, is_fetched

REAL = dict(PUBLIC_SETS)
N_PICTURES = 12


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


CELLS = np.empty((N_PICTURES, 1), dtype=object)
CELLS[:, 0] = list(np.ones((N_PICTURES, 90, 15)))
PICTURES = {
    f"{n}.jpg": saved(lambda file, n=n: Image.new("RGB", (n, 5)).save(file, "JPEG"))
    for n in range(1, N_PICTURES + 1)
}
FILES = {
    "miml-image-data.mat": saved(
        lambda file: savemat(file, {"bags": CELLS, "targets": np.ones((2, N_PICTURES))})
    ),
    "10CV.mat": b"folds",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        self.server.asked.append(name)
        if pauses := self.server.busy.get(name):
            self.send_response(429)
            self.send_header("Retry-After", pauses.pop())
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        content = self.server.files.get(name)
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        self.wfile.write((content or b"")[: 100 if name == self.server.drops else None])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Every set's sources lead here, and the scene set is a small stand-in."""
    monkeypatch.setenv("MIMLVIZ_HOME", str(tmp_path / "my data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked, server.drops = FILES | PICTURES, [], None
    server.busy = {}
    server.base = f"http://127.0.0.1:{server.server_port}/"
    for name, entry in REAL.items():
        sources = [replace(source, base=server.base) for source in entry.sources]
        if name == "scene":
            pictures = replace(sources[-1], sha256=sha256(b"".join(PICTURES.values())), count=N_PICTURES)
            sources = [*(Source(server.base, file, sha256(FILES[file])) for file in FILES), pictures]
        monkeypatch.setitem(PUBLIC_SETS, name, replace(entry, sources=sources))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_):
        raise OSError("Network is unreachable")

    monkeypatch.setattr(socket.socket, "connect", refuse)


def held():
    return {path.name: path.read_bytes() for path in folder("scene").rglob("*") if path.is_file()}


def run(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["mimlviz", *arguments])
    with pytest.raises(SystemExit) as stop:
        cli.main()
    return stop.value.code, *capsys.readouterr()


def test_the_command_shows_the_terms_first_then_progress_then_the_folder(server, monkeypatch, capsys):
    code, out, err = run(monkeypatch, capsys, "fetch", "scene")
    assert (code, out.strip()) == (0, str(folder("scene")))
    assert err.index("academic use only") < err.index("Downloading 10CV.mat") < err.index("12 pictures")
    assert sorted(path.name for path in folder("scene").iterdir()) == sorted([*FILES, "images.zip"])
    assert [picture.width for picture in mimlviz.load("scene").pictures] == [1, 10, 11, 12, *range(2, 10)]
    assert run(monkeypatch, capsys, "fetch", "scene")[0] == 0
    assert sorted(server.asked) == sorted(server.files)


def test_an_unknown_name(monkeypatch, capsys):
    code, _, err = run(monkeypatch, capsys, "fetch", "cats")
    assert (code, "scene, birds, reuters" in err) == (2, True)


def test_load_never_downloads(server):
    with pytest.raises(InputError, match="mimlviz fetch birds"):
        mimlviz.load("birds")
    assert not server.asked
    assert not folder("birds").parent.exists()


@pytest.mark.parametrize(
    ("name", "sent", "message"),
    [
        ("10CV.mat", b"other", "does not match its checksum"),
        ("10CV.mat", None, "answered 404"),
        ("7.jpg", b"<html>Sign in</html>", "not a whole picture"),
    ],
)
def test_a_wrong_answer_is_not_kept(server, name, sent, message):
    server.files[name] = sent
    with pytest.raises(InputError, match=f"{name}.*{message}.*by hand"):
        fetch("scene")
    assert held().items() <= (FILES | PICTURES).items()
    assert not is_fetched("scene")


def test_told_to_wait_it_waits_and_asks_again(server):
    server.busy = {"10CV.mat": ["Wed, 21 Oct 2015 07:28:00 GMT", "0"], "7.jpg": ["1"]}
    steps, start = set(), time.monotonic()
    with listening(lambda step, _: steps.add(step)):
        fetch("scene")
    assert time.monotonic() - start >= 1
    assert (server.asked.count("10CV.mat"), server.asked.count("7.jpg"), is_fetched("scene")) == (3, 2, True)
    assert "Getting 12 pictures: waiting, as the server asks" in steps


@pytest.mark.parametrize(("pauses", "message"), [(["3600"], "a pause of 60 minutes"), (["0"] * 9, "429")])
def test_a_server_that_stays_busy_is_named(server, pauses, message):
    server.busy = {"7.jpg": list(pauses)}
    with pytest.raises(InputError, match=f"7.jpg.*{message}.*to try again"):
        fetch("scene")


def test_a_wait_can_be_cancelled(server):
    def cancel(step, _):
        if "waiting" in step:
            raise Cancelled

    server.busy = {"7.jpg": ["800"]}
    with listening(cancel), pytest.raises(Cancelled):
        fetch("scene")


def test_another_picture_in_place_of_one_fails_the_checksum(server):
    server.files["7.jpg"] = PICTURES["8.jpg"]
    with pytest.raises(InputError, match="do not match their checksum"):
        fetch("scene")
    assert not is_fetched("scene")


@pytest.mark.parametrize("name", ["miml-image-data.mat", "7.jpg"])
def test_a_dropped_connection_leaves_no_half_file_and_the_next_fetch_resumes(server, name):
    server.drops = name
    with pytest.raises(InputError, match="connection failed"):
        fetch("scene")
    kept = held()
    assert kept.items() <= server.files.items()
    server.drops, server.asked = None, []
    fetch("scene")
    assert sorted(server.asked) == sorted(server.files.keys() - kept.keys())
    assert is_fetched("scene")


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, Cancelled])
@pytest.mark.parametrize("step", ["Downloading", "Getting", "Packing"])
def test_an_interruption_leaves_no_half_file(server, step, interruption):
    def interrupt(now, done):
        if now.startswith(step) and 0 < done < 1:
            raise interruption

    with listening(interrupt), pytest.raises(interruption):
        fetch("scene")
    assert held().items() <= server.files.items()
    fetch("scene")
    assert is_fetched("scene")


def test_offline_it_says_where_files_go_and_then_checks_and_uses_them(server, offline, monkeypatch, capsys):
    place = folder("scene")
    code, out, err = run(monkeypatch, capsys, "fetch", "scene")
    assert (code, out) == (2, "")
    for words in "offline", f"{server.base}10CV.mat in {place}", f"1.jpg to 12.jpg in {place / 'images'}":
        assert words in err.splitlines()[-1]
    (place / "images").mkdir()
    for name, content in (FILES | PICTURES | {"10CV.mat": b"cut"}).items():
        (place / ("images" if name in PICTURES else "") / name).write_bytes(content)
    for attempt in fetch, mimlviz.load:
        with pytest.raises(InputError, match=r"10CV\.mat.* does not match its checksum"):
            attempt("scene")
    (place / "10CV.mat").write_bytes(FILES["10CV.mat"])
    assert mimlviz.load("scene").pictures is None
    fetch("scene")
    assert len(mimlviz.load("scene").pictures) == N_PICTURES


def test_damaged_files_are_fetched_again():
    place = fetch("scene")
    (place / "images").mkdir()
    for name in "10CV.mat", "images.zip", "images/3.jpg":
        (place / name).write_bytes(PICTURES["3.jpg"][:200])
    fetch("scene")
    assert mimlviz.load("scene").pictures[0].width == 1


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "my data").touch()
    with pytest.raises(InputError, match=r"Cannot write.*MIMLVIZ_HOME"):
        fetch("scene")


@pytest.mark.parametrize(("name", "n_bags"), [("birds", 257), ("reuters", 2000)])
def test_the_real_files_pass_their_checksums(server, shared, name, n_bags):
    server.files = {path.name: path.read_bytes() for path in shared("data/miml").iterdir()}
    fetch(name)
    data = mimlviz.load(name)
    assert (data.name, len(data)) == (name, n_bags)


def test_the_catalogue_agrees_with_the_recorded_sources(shared):
    rows = "".join(
        shared(f"data/{name}/SOURCES.md").read_text(encoding="utf-8") for name in ("scene", "miml", "text")
    )
    for source in (source for entry in REAL.values() for source in entry.sources):
        if isinstance(source, Source):
            assert re.search(f"{source.sha256}.* {re.escape(source.url)} ", rows)
        elif isinstance(source, SiteSource):
            parts = (source.repository, f"`{source.commit}`", f"`{source.folder}/")
            assert any(all(part in row for part in parts) for row in rows.split("\n"))
        else:
            assert f"{source.base}N.jpg (N = 1..{source.count})" in rows
            assert source.matches(shared("data/scene/images.zip"))
