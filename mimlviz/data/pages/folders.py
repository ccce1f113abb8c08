"""A folder or zip file of Markdown, text or HTML files: which of its files are pages."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.progress import tracked
from mimlviz.core.records import Corpus, encodable
from mimlviz.data.files.archives import Archive, is_picture_name
from mimlviz.data.files.reading import Contents, check_size
from mimlviz.data.pages.documents import HTML, MARKDOWN, TEXT, Document, corpus_of_documents, read_document
from mimlviz.data.pages.fields import Named

if TYPE_CHECKING:
    from mimlviz.core.bagset import BagSet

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


def read_folder(path: Path, contents: Contents, named: Named) -> "Corpus | BagSet":
    archive, names = Archive(path.absolute()), contents.members or ()
    pages, left_out = choose_files(names)
    pictures = [name for name in names if is_picture_name(name)]
    # A site has pictures too, and a set of pictures may have notes. Only a site has much Markdown.
    if pictures and sum(name.lower().endswith(MARKDOWN) for name in pages) < max(len(pictures), 3):
        from mimlviz.data.bagsets.picture_folders import are_labelled, read_pictures  # bags need SciPy

        if not pages or are_labelled(archive, names, named.get("tags")):
            return read_pictures(path, names, named.get("tags"))
    if not pages:
        raise InputError(
            f"{path} is a {'folder' if path.is_dir() else 'zip file'} with no pictures and no Markdown, text "
            "or HTML files. For other data, give the path of one file."
        )
    check_size(path, archive.size(pages))
    return corpus_of_documents([*_documents(archive, pages), *left_out], named, path)


def _documents(archive: Archive, names: Sequence[str]) -> Iterator[Document | Skipped]:
    for name in tracked("Reading pages", names):
        try:
            yield read_document(Contents(archive.read(name), name))
        except InputError as error:
            yield Skipped(encodable(name), str(error))
