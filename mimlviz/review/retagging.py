"""Adding tags to a Markdown file's header, only where it then reads back as the same page with those tags."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath

from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus, Page
from mimlviz.data.files.reading import decoded
from mimlviz.data.pages.documents import MARKDOWN
from mimlviz.data.pages.fields import plain
from mimlviz.data.pages.front_matter import FrontMatter, bare_key, find_front_matter, tags_key, tags_under
from mimlviz.data.tables.tag_tables import key_of
from mimlviz.review.header_edits import LINE_END, Addition

_SINGULAR = {"tags": "tag", "categories": "category"}
_VAULTS = ("obsidian", "logseq")
_UNREAD_HEADER = re.compile(r'\s*(---|\+\+\+|;;;|\{\s*"|% |(#\+)?[\w-]+::? )')


class Site:
    """Markdown pages as they were read. `read` gives a file's bytes, if there is such a file."""

    def __init__(self, corpus: Corpus, read: Callable[[str], bytes]) -> None:
        self._corpus, self._read = corpus, read
        self._pages = {page.id: page for page in corpus.pages if page.id.lower().endswith(MARKDOWN)}

    def with_tags(self, name: str, raw: bytes, tags: Sequence[str], key: str = "") -> bytes:
        """As `with_tags`, by this site's rules. An InputError says why the file must be left alone."""
        usual, generator = key_of(self._corpus), self._corpus.generator
        if name in self._pages and (key or usual) == usual:  # a note's own tags may be in its text
            own = set(map(str.casefold, self._pages[name].tags))
            tags = [tag for tag in tags if tag.casefold() not in own]
        if not name.lower().endswith(MARKDOWN):
            raise InputError("it is not a Markdown file")
        if (changed := with_tags(raw, tags, key=key or usual, generator=generator)) != raw:
            if generator == "zola" and not self._is_taxonomy(name, key or usual):
                raise InputError("Zola takes tags only on a page, and for a taxonomy that its settings name")
            if not find_front_matter(decoded(raw)[0]) and not self._may_gain_header(name):
                raise InputError("it has no front matter, unlike the site's posts; give it some if it is one")
        return changed

    def _is_taxonomy(self, name: str, key: str) -> bool:
        if PurePosixPath(name).name.startswith("_index."):
            return False
        named = rf"""name\s*=\s*["']{re.escape(bare_key(key.split(", ")[0]))}["']"""
        for folder in (*map(str, PurePosixPath(name).parents), ".."):
            for settings in ("zola.toml", "config.toml"):
                with suppress(InputError):
                    if text := decoded(self._read(str(PurePosixPath(folder, settings))))[0]:
                        return bool(re.search(named, text))
        return True

    def _may_gain_header(self, name: str) -> bool:
        """Notes may well have none. Among posts that have, it is about the site, or is part of a page."""
        if name not in self._pages or self._corpus.generator in ("jekyll", "zola", "pelican"):
            return False
        n_bare, n_headed = len(self._bare), len(self._pages) - len(self._bare)
        is_usual = not PurePosixPath(name).stem.isupper() and (n_bare >= 3 or 2 * n_bare > n_headed)
        return self._corpus.generator in _VAULTS or not n_headed or is_usual

    @cached_property
    def _bare(self) -> list[str]:
        return [name for name in self._pages if not find_front_matter(decoded(self._read(name))[0])]


def with_tags(raw: bytes, tags: Iterable[str], *, key: str = "", generator: str = "") -> bytes:
    """The file with those of `tags` that it lacks, under `key` or else wherever it keeps its tags.

    `key` may list several, as `Corpus.fields` does; the first serves a file that has none of them.
    Each way of writing them is read back, as mimlviz and as the generator read it, and is used only if
    nothing else has changed. If none is, an InputError gives the reason alone.

    >>> with_tags(b"---\\ntags: [garden]  # mine\\n---\\nSow.", ["Garden", "2020"])
    b'---\\ntags: [garden, "2020"]  # mine\\n---\\nSow.'
    """
    if not (wanted := Page("", tags=list(tags)).tags):
        return raw
    text, encoding = decoded(raw)
    if "\0" in text or not raw.endswith(body := text.encode(encoding, "replace")):
        raise InputError("its encoding is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    eol = found[0] if (found := LINE_END.search(text)) else "\n"
    text, matter = _with_header(text, eol, generator)
    fields, generator = matter.fields(), _generator_of(matter, text, generator)
    key = _own_key(fields, key.split(", ") if key else [tags_key(fields) or "tags"], generator)
    old = tags_under(fields, key, generator)
    if not (new := Page("", tags=[*old, *wanted]).tags[len(old) :]):
        return raw
    if generator == "obsidian" and key == "tags" and any(" " in tag or tag.isdigit() for tag in new):
        raise InputError("Obsidian takes no tag that has a space or is a number")
    addition = Addition(matter.source, key, old, new, eol, encoding)
    edits = {"yaml": addition.in_yaml(), "toml": addition.in_toml(), "logseq": addition.in_lines("::")}
    if generator == "pelican" and not (matter.style == "yaml" and isinstance(fields.get(key), list)):
        edits[matter.style] = addition.in_lines(":")  # Pelican reads no YAML, even between fences
    for start, stop, added in edits.get(matter.style, ()):
        changed = text[: matter.start + start] + added + text[matter.start + stop :]
        with suppress(InputError, UnicodeError):
            after = again.fields() if (again := find_front_matter(changed)) else {}
            spelt = next((name for name in after.keys() - fields.keys() if plain(name) == plain(key)), key)
            if (
                tags_under(after, spelt, generator) == (*old, *new)
                and _as_generated(after, spelt, generator) == [*_as_generated(fields, key, generator), *new]
                and _besides(after, spelt) == _besides(fields, key)
            ):
                return raw.removesuffix(body) + changed.encode(encoding)  # after any byte order mark
    if matter.style == "json":
        raise InputError("its front matter is JSON")
    raise InputError(f"{generator.title() or 'it'} would not read its {key} as before, with more added")


def _generator_of(matter: FrontMatter, text: str, known: str) -> str:
    """A header's style may show it, where the site's files do not."""
    is_unfenced = matter.style == "yaml" and not text[: matter.start].strip()
    shown = "hexo" if is_unfenced else "hugo" if matter.style == "toml" else ""
    return "pelican" if matter.style == "pelican" else known or shown


def _besides(fields: Mapping[str, object], key: str) -> dict[str, object]:
    """Nor is the key's table among them, which is a field of its own while it is empty."""
    return {name: value for name, value in fields.items() if name != key and (value or name != "taxonomies")}


def _as_generated(fields: Mapping[str, object], key: str, generator: str) -> list[str]:
    """mimlviz splits one string at any comma, but a site's generator has a rule of its own."""
    if not isinstance(value := fields.get(key), str) or generator in ("", *_VAULTS):
        return list(tags_under(fields, key, generator))
    if generator == "jekyll" and key in _SINGULAR:
        return value.split()
    if generator == "pelican" and key.casefold() != "category":
        return [tag.strip() for tag in value.split(";" if ";" in value else ",") if tag.strip()]
    return [value] if value else []


def _own_key(fields: Mapping[str, object], keys: Sequence[str], generator: str) -> str:
    """The key that the reader and the generator take, as the file spells it."""
    if generator == "zola":
        keys = [f"taxonomies.{bare_key(key)}" for key in keys]
    elif generator in ("jekyll", "hexo"):  # they read only one of tag and tags, and Jekyll the first
        for one in filter(fields.get, (_SINGULAR.get(key, "") for key in keys)):
            if (generator, one) == ("jekyll", "tag") or not any(map(fields.get, keys)):
                return one
    own = [key for key in fields if plain(key) in map(plain, keys)]
    return min(own, key=lambda key: not fields[key], default=keys[0])


def _with_header(text: str, eol: str, generator: str) -> tuple[str, FrontMatter]:
    if matter := find_front_matter(text):
        return text, matter
    if _UNREAD_HEADER.match(text):
        raise InputError("it starts with a header that is not closed, or is of an unknown kind")
    if generator == "logseq":
        return eol + text, FrontMatter("logseq", "", 0, 0, 0)
    return _with_header(f"---{eol}---{eol}{text}", eol, generator)
