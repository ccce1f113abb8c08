"""A user's decisions about a corpus's tags. Each is on disk before it shows, and each can be undone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus, Page, tags_of
from mimlviz.data.pages.fields import split_tags
from mimlviz.review.decision_file import ReviewFile, Saved
from mimlviz.review.entries import Entry, pair

ACCEPTED, REJECTED = "accepted", "rejected"
MAX_TAG = 100  # characters; anything longer was pasted by mistake

# What one action sets: verdicts by row and tag, and with no row what a tag is merged into. None undoes it.
Step = Mapping[tuple[int | None, str], str | None]


def _unique(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(Page("", tags=list(tags)).tags)


class Review:
    """A decision can add to a page's own tags, and never takes one away.

    Pages are known as they were read, with the user's choices of `fields`. So after a fetch, `corpus` may be
    set to the same pages with their new text.
    """

    def __init__(self, corpus: Corpus, fields: Mapping[str, str] | None = None) -> None:
        self.corpus = corpus
        self.file = ReviewFile(corpus, fields)
        self._blanks = [Entry.of(page) for page in corpus.pages]
        self._own_tags = tags_of(corpus.pages)
        self._undoing: list[tuple[Step, Step]] = []  # each step, and what it replaced
        self._follow()

    @property
    def merges(self) -> Mapping[str, str]:
        return self.file.saved.merges

    @property
    def can_undo(self) -> bool:
        return bool(self._undoing)

    def counted_as(self, tag: str) -> str:
        """The tag that merges lead to."""
        seen = set()
        while (key := tag.casefold()) in self._leads and key not in seen:
            seen.add(key)
            tag = self._leads[key]
        return tag

    def verdict(self, row: int, tag: str) -> str | None:
        entry, key = self.decided.get(row), self.counted_as(tag).casefold()
        for verdict in (ACCEPTED, REJECTED) if entry else ():
            if any(self.counted_as(own).casefold() == key for own in getattr(entry, verdict)):
                return verdict
        return None

    def accepted(self, row: int) -> tuple[str, ...]:
        return self.decided[row].accepted if row in self.decided else ()

    def added(self, row: int) -> tuple[str, ...]:
        """The tags that a page gains: those accepted, and those that its tags are merged into."""
        own = self.corpus.pages[row].tags
        merged = [self.counted_as(tag) for tag in own if self.verdict(row, tag) != REJECTED]
        return _unique([*own, *merged, *map(self.counted_as, self.accepted(row))])[len(own) :]

    def for_learning(self) -> Corpus:
        """The corpus with the accepted tags, and with merged tags as one."""
        pages = [
            replace(page, tags=[self.counted_as(tag) for tag in (*page.tags, *self.accepted(row))])
            for row, page in enumerate(self.corpus.pages)
        ]
        return replace(self.corpus, pages=pages)

    def tags(self) -> list[str]:
        """Every tag in use or on the list, those typed in the review too."""
        return sorted(_unique([*self._known(), *self.typed()]), key=str.casefold)

    def typed(self) -> list[str]:
        """The accepted tags that came with no page and are not on the list, the latest page's first."""
        known = self._known()
        accepted = (tag for entry in reversed(self.file.saved.pages) for tag in reversed(entry.accepted))
        return list(_unique([*known, *map(self.counted_as, dict.fromkeys(accepted))])[len(known) :])

    def tag_list(self) -> dict[str, str]:
        """The listed tags with their descriptions, less those that are merged into others."""
        return {tag: words for tag, words in self.file.saved.tag_list.items() if self.counted_as(tag) == tag}

    def _known(self) -> tuple[str, ...]:
        return _unique(map(self.counted_as, [*self._own_tags, *self.file.saved.tag_list]))

    def counts(self) -> tuple[int, int]:
        """The numbers of tags accepted and rejected."""
        entries = self.decided.values()
        return sum(len(entry.accepted) for entry in entries), sum(len(entry.rejected) for entry in entries)

    def catch_up(self) -> None:
        """Take in what other tabs have decided."""
        self.file.reread()
        self._follow()

    def decide(self, pairs: Iterable[tuple[int, str]], verdict: str | None) -> None:
        """Give one verdict on pairs of a row and a tag, as one step to undo."""
        self._do(dict.fromkeys(pairs, verdict))

    def revise(self, pairs: Iterable[tuple[int, str]], old: str | None, new: str | None) -> None:
        """The same, but only where the verdict on disk is `old`, whatever another tab has done."""
        step: Step = dict.fromkeys(pairs, new)
        self._do(step, dict.fromkeys(step, old))

    def type_in(self, row: int, typed: str) -> None:
        """Accept tags typed with commas between them. One that is in use keeps its spelling."""
        given = _unique(split_tags(typed))
        if any(len(tag) > MAX_TAG for tag in given):
            raise InputError(f"A tag can have up to {MAX_TAG} characters. Put commas between tags.")
        spelling = {tag.casefold(): tag for tag in self.tags()}
        own = {self.counted_as(tag).casefold() for tag in self.corpus.pages[row].tags}
        new = [tag for tag in map(self.counted_as, given) if tag.casefold() not in own]
        self.decide([(row, spelling.get(tag.casefold(), tag)) for tag in new], ACCEPTED)

    def merge(self, tags: Sequence[str], into: str | None) -> None:
        """Count these tags as another or, with None, as themselves again."""
        main = into and self.counted_as(into)
        self._do({(None, tag): main for tag in tags if tag.casefold() != (main or "").casefold()})

    def set_tag_list(self, tag_list: Mapping[str, str]) -> None:
        self.file.change(lambda saved: replace(saved, tag_list=dict(tag_list)))
        self._follow()

    def undo(self) -> Step:
        """Take back this tab's last step, but for what another has changed since, and return that step."""
        if not self._undoing:
            return {}
        step, before = self._undoing[-1]
        self._save(before, step)
        return self._undoing.pop()[0]

    def _do(self, step: Step, expected: Step | None = None) -> None:
        if before := self._save(step, expected):
            self._undoing.append(({at: step[at] for at in before}, before))

    def _save(self, step: Step, expected: Step | None) -> Step:
        """Take the part of a step that finds on disk what is `expected`. Returns what that has replaced."""
        before: dict[tuple[int | None, str], str | None] = {}

        def alter(saved: Saved) -> Saved:
            entries, places, merges = list(saved.pages), self._follow(), dict(saved.merges)
            for known, at in places.items():  # so that a page is still known after a second edit
                old = entries[at]
                entries[at] = replace(self._blanks[known], accepted=old.accepted, rejected=old.rejected)
            for (row, tag), new in step.items():
                now = merges.get(tag) if row is None else self.verdict(row, tag)
                if now == new or (expected and now != expected[row, tag]):
                    continue
                before[row, tag] = now
                if row is None:
                    merges = {name: into for name, into in {**merges, tag: new}.items() if into}
                    continue
                if places.setdefault(row, len(entries)) == len(entries):
                    entries.append(self._blanks[row])
                entries[places[row]] = self._with_verdict(entries[places[row]], tag, new)
            return replace(saved, pages=tuple(e for e in entries if e.accepted or e.rejected), merges=merges)

        self.file.change(alter)
        self._follow()
        return before

    def _with_verdict(self, entry: Entry, tag: str, verdict: str | None) -> Entry:
        key = self.counted_as(tag).casefold()

        def tags(name: str) -> tuple[str, ...]:
            others = [own for own in getattr(entry, name) if self.counted_as(own).casefold() != key]
            return (*others, tag) if name == verdict else tuple(others)

        return replace(entry, accepted=tags(ACCEPTED), rejected=tags(REJECTED))

    def _follow(self) -> dict[int, int]:
        saved = self.file.saved
        places = pair(saved.pages, self._blanks)
        self.decided = {row: saved.pages[at] for row, at in places.items()}
        self._leads = {tag.casefold(): into for tag, into in saved.merges.items()}
        return places
