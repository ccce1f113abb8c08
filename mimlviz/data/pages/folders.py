"""A folder or zip file of Markdown, text or HTML files: which of its files are pages."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.progress import tracked
from mimlviz.core.records import Corpus, encodable
from mimlviz.data.bagsets.label_table import is_picture_name
from mimlviz.data.files.archives import Album
from mimlviz.data.files.reading import Contents, check_size
from mimlviz.data.pages.documents import HTML, MARKDOWN, TEXT, Document, corpus_of_documents, read_document

_SITE_SETTINGS = re.compile(r"(_config|config|hugo)\.(ya?ml|toml|json)|eleventy\.config\.[cm]?js")
_SITE_FOLDERS = {
    *("_site", "_layouts", "_includes", "vendor"),
    *("public", "layouts", "themes", "archetypes", "static", "resources"),
}
_ABOUT_THE_FOLDER = re.compile(
    r"(readme|licen[cs]e|copying|changelog|contributing|code_of_conduct|robots|makefile|gemfile|cname)(\.\w+)?",
    re.IGNORECASE,
)
_ASSETS = (".css", ".scss", ".js", ".map", ".svg", ".ico", ".woff", ".woff2", ".ttf", ".eot", ".db", ".ini")
_OUTSIDE = re.compile(r"^([/\\]|[A-Za-z]:[/\\])|(^|[/\\])\.\.[/\\]")


def choose_files(names: Sequence[str]) -> tuple[list[str], list[Skipped]]:
    """The files to read as pages, and those left out, but for pictures, styles and scripts."""
    sites = {path.parent for path in map(PurePosixPath, names) if _SITE_SETTINGS.fullmatch(path.name)}
    top = min((name.count("/") for name in names), default=0)
    pages, skipped = [], {}
    for name in names:
        path = PurePosixPath(name)
        if folder := next((f for f in reversed(path.parents) if _is_machinery(f, sites)), None):
            skipped[f"{folder}/"] = "it holds a site's templates, parts or built pages"
        elif _OUTSIDE.search(name):
            skipped[name] = "its path leads outside the zip file"
        elif name.count("/") == top and len(names) > 1 and _ABOUT_THE_FOLDER.fullmatch(path.name):
            skipped[name] = "it describes the folder, and is not one of its pages"
        elif path.suffix.lower() in (*MARKDOWN, *HTML, *TEXT, ""):
            pages.append(name)
        elif not (is_picture_name(name) or name.lower().endswith(_ASSETS)):
            skipped[name] = "it is not Markdown, text or HTML"
    return pages, [Skipped(encodable(where), reason) for where, reason in skipped.items()]


def _is_machinery(folder: PurePosixPath, sites: set[PurePosixPath]) -> bool:
    """Browsers save a page's frames in a folder that ends in _files."""
    in_site = folder.name in _SITE_FOLDERS and folder.parent in sites
    return (
        in_site or folder.name == "node_modules" or (folder.name.endswith("_files") and len(folder.parts) > 1)
    )


def read_folder(
    path: Path, album: Album, names: Sequence[str], left_out: Sequence[Skipped], named: Mapping[str, Any]
) -> Corpus:
    check_size(path, album.size(names))
    return corpus_of_documents([*_documents(album, names), *left_out], named, path)


def _documents(album: Album, names: Sequence[str]) -> Iterator[Document | Skipped]:
    for name in tracked("Reading pages", names):
        try:
            yield read_document(name, Contents(album.read(name)))
        except InputError as error:
            yield Skipped(encodable(name), str(error))
