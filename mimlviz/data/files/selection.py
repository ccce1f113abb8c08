"""Choosing among the files of a folder or zip file by glob patterns, which work as in .gitignore."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeAlias

from mimlviz.core.errors import InputError

Patterns: TypeAlias = str | Iterable[str] | None


@dataclass(frozen=True)
class Selection:
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    @classmethod
    def of(cls, include: Patterns, exclude: Patterns) -> "Selection":
        return cls(_patterns("include", include), _patterns("exclude", exclude))

    def __bool__(self) -> bool:
        return bool(self.include or self.exclude)

    def why_not(self, *spellings: str) -> str:
        """Why a file is left out, or "". A file in a zipped folder is spelt with and without that folder."""
        for pattern in self.exclude:
            if any(matches(name, pattern) for name in spellings):
                return f"it is excluded by {pattern!r}"
        is_in = not self.include or any(matches(name, p) for p in self.include for name in spellings)
        return "" if is_in else "no pattern includes it"

    def names(self, part: str) -> bool:
        """Whether `include` spells out this folder, file name or ending, which is then not passed over."""
        return any(part.lower() in re.split(r"[/*]", pattern.lower()) for pattern in self.include)


def _patterns(name: str, given: object) -> tuple[str, ...]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if given is not None and not all(isinstance(pattern, str | os.PathLike) for pattern in listed):
        raise InputError(f'{name} must be a pattern such as "posts/*.md", or a list of them; not {given!r}.')
    return tuple(str(pattern).replace("\\", "/") for pattern in listed if pattern)


def matches(name: str, pattern: str) -> bool:
    """Whether it matches the file or a folder around it: at any depth if it has no slash, and in any case.

    >>> [matches("posts/2020/a.md", p) for p in ("*.md", "2020", "posts/**/*.md", "posts/*.md", "2020/*")]
    [True, True, True, False, False]
    """
    wanted = [part for part in pattern.lower().split("/") if part not in ("", ".")]
    parts, reached = name.lower().split("/"), {0}
    for step in wanted if "/" in pattern.rstrip("/") else ["**", *wanted]:
        if step == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], step)}
    return bool(reached)
