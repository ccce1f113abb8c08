"""Which generator a site is for, as the files in it and around it show. Each has its own rules for tags."""

import re
from contextlib import suppress
from pathlib import Path

from mimlviz.core.errors import InputError
from mimlviz.data.files.archives import Archive, is_zip

_LEVELS = 3  # of folders around the pages, as in site/content/posts/2024
# The surest first: Hexo and Eleventy share names with Jekyll, and any site may be edited in Obsidian.
_SIGNS = (
    ("pelican", r"pelicanconf\.py"),
    ("hugo", r"hugo\.(toml|ya?ml|json)|archetypes"),
    ("zola", r"zola\.toml"),
    ("eleventy", r"\.eleventy\.js|eleventy\.config\.[cm]?js"),
    ("jekyll", r"_layouts"),
    ("hexo", r"scaffolds|source/_posts"),
    ("jekyll", r"_config\.ya?ml|_posts/\d{4}-\d\d?-\d\d?-[^/]*"),
    ("logseq", r"logseq/config\.edn"),
    ("obsidian", r"\.obsidian"),
)


def generator_of(path: Path) -> str:
    """For a folder, a zip file or one page's file: one of the names above, or "" where nothing shows."""
    path, names = path.resolve(), []
    archive = Archive(path if is_zip(path) else path.parent)
    with suppress(OSError, InputError):
        if archive.path == path:
            names = archive.paths()
        for folder in () if names else (path, *path.parents[:_LEVELS]):
            patterns = ("*", "*/*") if folder == path else ("*", "logseq/*")
            names += [found.as_posix() for pattern in patterns for found in folder.glob(pattern)]
    listing = "\n".join([*names, path.as_posix()])
    for name, sign in _SIGNS:
        if re.search(rf"(?m)(^|/)({sign})$", listing):
            return name
    for name in [name for name in names if re.search(r"(^|/)config\.toml$", name)][:1]:
        with suppress(InputError):
            if setting := re.search(rb"(?mi)^base(_?)url\s*=", archive.read(name)):
                return "zola" if setting[1] else "hugo"
    return ""
