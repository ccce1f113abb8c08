"""Downloading a public set. A file reaches the set's folder only when it is whole and checked."""

import hashlib
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import requests

from mimlviz.bags.images import open_picture
from mimlviz.core.errors import InputError
from mimlviz.core.progress import report, tracked
from mimlviz.data.fetch.git import fetch_site
from mimlviz.data.files.archives import MAX_FILE_BYTES, Archive
from mimlviz.data.sets.catalogue import PictureSource, SiteSource, Source, folder, public_set
from mimlviz.storage.writing import replacing

TIMEOUT = 20  # seconds of silence from the server
_CONNECTIONS = 4
_CHUNK = 2**15


class _Unavailable(Exception):
    """A download failed, for the reason given."""


def fetch(name: str) -> Path:
    """Get whatever a public set lacks, and return its folder. The caller shows the terms first."""
    place = folder(name)
    try:
        place.mkdir(parents=True, exist_ok=True)
        report(f"Checking the files of {name}")
        wanted = [source for source in public_set(name).sources if not _is_sound(source, place)]
        with requests.Session() as session:
            while wanted:
                if isinstance(wanted[0], Source):
                    _fetch_file(session, wanted[0], place)
                elif isinstance(wanted[0], SiteSource):
                    fetch_site(wanted[0], place / wanted[0].file)
                else:
                    _fetch_pictures(session, wanted[0], place)
                del wanted[0]
    except _Unavailable as error:
        raise InputError(f"{error}. {_by_hand(name, wanted)}") from error
    except OSError as error:
        raise InputError(
            f"Cannot write to {place}: {error.strerror}. Set MIMLVIZ_HOME to use another folder."
        ) from error
    return place


def _is_sound(source: Source | PictureSource | SiteSource, place: Path) -> bool:
    return (place / source.file).is_file() and source.matches(place / source.file)


def _loose(source: PictureSource, place: Path) -> Archive:
    """Where the pictures wait until all are there, so that an interrupted fetch goes on from them."""
    return Archive(place / Path(source.file).stem)


def _by_hand(name: str, sources: Sequence[Source | PictureSource | SiteSource]) -> str:
    place = folder(name)
    faults = [
        f"The {s.file} now there does not match its checksum. " for s in sources if (place / s.file).exists()
    ]
    files = [source.url for source in sources if isinstance(source, Source)]
    steps = [f"put {' and '.join(files)} in {place}"] if files else []
    for source in sources:
        if isinstance(source, PictureSource):
            steps.append(f"put {source.base}1.jpg to {source.count}.jpg in {_loose(source, place).path}")
    return (
        f"{''.join(faults)}To do it by hand, {', and '.join(steps)}. "
        f"Then, or to try again, run: mimlviz fetch {name}"
    )


def _fetch_file(session: requests.Session, source: Source, place: Path) -> None:
    progress = partial(report, f"Downloading {source.file}")
    progress(0)
    content = _download(session, source.url, progress)
    if hashlib.sha256(content).hexdigest() != source.sha256:
        raise _Unavailable(f"What the server sent for {source.file} does not match its checksum")
    with replacing(place / source.file) as draft:
        draft.write_bytes(content)


def _fetch_pictures(session: requests.Session, source: PictureSource, place: Path) -> None:
    loose = _loose(source, place)
    loose.path.mkdir(exist_ok=True)

    def get(name: str) -> None:
        with suppress(InputError):
            open_picture(loose.read(name))
            return
        content = _download(session, source.base + name, lambda done: None)
        try:
            open_picture(content)
        except InputError as error:
            raise _Unavailable(f"What the server sent for {name} is not a whole picture") from error
        with replacing(loose.path / name) as draft:
            draft.write_bytes(content)

    pool = ThreadPoolExecutor(_CONNECTIONS)
    try:
        for task in tracked(
            f"Getting {source.count:,} pictures", [pool.submit(get, n) for n in source.names]
        ):
            task.result()
    finally:
        pool.shutdown(cancel_futures=True)
    if not source.matches(loose.path):
        raise InputError(
            f"The pictures in {loose.path} do not match their checksum. Delete that folder and fetch again."
        )
    with replacing(place / source.file) as draft, zipfile.ZipFile(draft, "w") as packed:
        for name in tracked("Packing the pictures", source.names):
            packed.writestr(name, loose.read(name))
    with suppress(OSError):  # whatever else was put there stays
        for name in source.names:
            (loose.path / name).unlink()
        loose.path.rmdir()


def _download(session: requests.Session, url: str, progress: Callable[[float], None]) -> bytes:
    name, content = url.rpartition("/")[2], bytearray()
    try:
        with session.get(url, stream=True, timeout=TIMEOUT) as response:
            if not response.ok:
                raise _Unavailable(f"Cannot download {name}: the server answered {response.status_code}")
            total = int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_content(_CHUNK):
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise _Unavailable(f"What the server sent for {name} is far too large")
                progress(min(1, len(content) / total) if total else 0)
    except requests.RequestException as error:
        raise _Unavailable(f"Cannot download {name}: the connection failed, so you may be offline") from error
    return bytes(content)
