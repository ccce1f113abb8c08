"""Downloading a public set. A file gets its name only when it is whole and checked."""

import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from mimlviz.bags.sbn import open_picture
from mimlviz.data.albums import Album
from mimlviz.data.catalogue import PictureSource, Source, folder, public_set
from mimlviz.data.files import MAX_BYTES
from mimlviz.data.writing import replacing
from mimlviz.errors import InputError
from mimlviz.work import report, tracked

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
        for at, source in enumerate(wanted):
            try:
                if isinstance(source, Source):
                    step = f"Downloading {source.file}"
                    report(step)
                    _download(source.url, place / source.file, source.sha256, partial(report, step))
                else:
                    _fetch_pictures(source, place)
            except _Unavailable as error:
                raise InputError(f"{error}. {_by_hand(name, wanted[at:])}") from error
    except OSError as error:
        raise InputError(
            f"Cannot write to {place}: {error.strerror}. Set MIMLVIZ_HOME to use another folder."
        ) from error
    return place


def _is_sound(source: Source | PictureSource, place: Path) -> bool:
    return (place / source.file).is_file() and source.matches(place / source.file)


def _loose(source: PictureSource, place: Path) -> Path:
    """Where the pictures wait until all are there, so that an interrupted fetch goes on from them."""
    return place / Path(source.file).stem


def _by_hand(name: str, sources: list[Source | PictureSource]) -> str:
    place = folder(name)
    files = [source.url for source in sources if isinstance(source, Source)]
    steps = [f"put {' and '.join(files)} in {place}"] if files else []
    for source in sources:
        if isinstance(source, PictureSource):
            steps.append(f"put {source.base}1.jpg to {source.count}.jpg in {_loose(source, place)}")
    return f"Try again later, or by hand {' and '.join(steps)} and then run: mimlviz fetch {name}"


def _fetch_pictures(source: PictureSource, place: Path) -> None:
    loose = Album(_loose(source, place))
    loose.path.mkdir(exist_ok=True)

    def get(name: str) -> None:
        if not _is_picture(loose.path / name):
            _download(source.base + name, loose.path / name, None, lambda done: None)

    pool = ThreadPoolExecutor(_CONNECTIONS)
    try:
        tasks = [pool.submit(get, name) for name in source.names]
        for task in tracked(f"Getting {source.count:,} pictures", tasks):
            task.result()
    finally:
        pool.shutdown(cancel_futures=True)
    if not source.matches(loose.path):
        raise InputError(
            f"The pictures in {loose.path} do not match their checksum. Delete that folder and fetch again."
        )
    with replacing(place / source.file) as draft, zipfile.ZipFile(draft, "w") as packed:
        for name in tracked("Packing the pictures", source.names):
            packed.writestr(zipfile.ZipInfo(name), loose.read(name))
    with suppress(OSError):  # whatever else was put there stays
        for name in source.names:
            (loose.path / name).unlink()
        loose.path.rmdir()


def _is_picture(path: Path) -> bool:
    try:
        open_picture(Album(path.parent).read(path.name))
    except InputError:
        return False
    return True


def _download(url: str, path: Path, sha256: str | None, progress: Callable[[float], None]) -> None:
    """Download a file with this checksum or, if there is none, a picture."""
    import pooch  # slow to import, and seldom needed

    def download(url: str, draft: str, _: object) -> None:
        _stream(url, Path(draft), progress)
        if sha256 is None and not _is_picture(Path(draft)):
            raise _Unavailable(f"What the server sent for {path.name} is not a picture")

    registry = {path.name: sha256}
    logger = pooch.get_logger()
    logger.setLevel("WARNING")  # it would print a line for each picture
    try:
        pooch.Pooch(path.parent, "", registry, {path.name: url}).fetch(path.name, downloader=download)
    except ValueError as error:
        raise _Unavailable(f"What the server sent for {path.name} does not match its checksum") from error


def _stream(url: str, draft: Path, progress: Callable[[float], None]) -> None:
    import requests

    name = url.rpartition("/")[2]
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT) as response, draft.open("wb") as file:
            if not response.ok:
                raise _Unavailable(f"Cannot download {name}: the server answered {response.status_code}")
            total = int(response.headers.get("Content-Length", 0))
            for chunk in response.iter_content(_CHUNK):
                file.write(chunk)
                if file.tell() > MAX_BYTES:
                    raise _Unavailable(f"What the server sent for {name} is far too large")
                progress(min(1, file.tell() / total) if total else 0)
    except requests.RequestException as error:
        raise _Unavailable(f"Cannot download {name}: the connection failed, so you may be offline") from error
