"""A user's decisions about a corpus's tags. Each is on disk before it shows, and each can be undone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus, Page
from mimlviz.review.decision_file import Entry, ReviewFile, Saved, pair

ACCEPTED, REJECTED = "accepted", "rejected"
MAX_TAG = 100  # characters; anything longer was pasted by mistake


@dataclass(frozen=True)
class Step:
    """What one action sets: verdicts by row and tag, and merges by tag. None takes one back."""

    verdicts: Mapping[tuple[int, str], str | None] = field(default_factory=dict)
    merges: Mapping[str, str | None] = field(default_factory=dict)


def _unique(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(Page("", tags=list(tags)).tags)


class Review:
    """`corpus` stays as it was read. A decision can add to a page's own tags, and never takes one away."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.file = ReviewFile(corpus)
        self._blanks = [Entry.of(page) for page in corpus.pages]
        self._undoing: list[Step] = []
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
        return _unique([*own, *map(self.counted_as, (*own, *self.accepted(row)))])[len(own) :]

    def for_learning(self) -> Corpus:
        """The corpus with the accepted tags, and with merged tags as one."""
        pages = [
            replace(page, tags=[self.counted_as(tag) for tag in (*page.tags, *self.accepted(row))])
            for row, page in enumerate(self.corpus.pages)
        ]
        return replace(self.corpus, pages=pages)

    def tags(self) -> list[str]:
        """Every tag in use, those typed in the review too."""
        own = (tag for page in self.corpus.pages for tag in page.tags)
        typed = (tag for entry in self.decided.values() for tag in entry.accepted)
        return sorted(_unique(map(self.counted_as, dict.fromkeys([*own, *typed]))), key=str.casefold)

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
        before = {at: old for at in pairs if (old := self.verdict(*at)) != verdict}
        if before:
            self._do(Step(dict.fromkeys(before, verdict)), Step(before))

    def type_in(self, row: int, typed: str) -> None:
        """Accept tags typed with commas between them. One that is in use keeps its spelling."""
        given = _unique(typed.split(","))
        if any(len(tag) > MAX_TAG for tag in given):
            raise InputError(f"A tag can have up to {MAX_TAG} characters. Put commas between tags.")
        spelling = {tag.casefold(): tag for tag in self.tags()}
        own = {self.counted_as(tag).casefold() for tag in self.corpus.pages[row].tags}
        new = [tag for tag in map(self.counted_as, given) if tag.casefold() not in own]
        self.decide([(row, spelling.get(tag.casefold(), tag)) for tag in new], ACCEPTED)

    def merge(self, tags: Sequence[str], into: str | None) -> None:
        """Count these tags as another or, with None, as themselves again."""
        merges = {tag: None if tag == into else into for tag in tags}
        self._do(Step(merges=merges), Step(merges={tag: self.merges.get(tag) for tag in tags}))

    def undo(self) -> Step | None:
        """Take back this tab's last step, and return what that set."""
        if not self._undoing:
            return None
        self._save(self._undoing[-1])
        return self._undoing.pop()

    def _do(self, step: Step, opposite: Step) -> None:
        self._save(step)
        self._undoing.append(opposite)

    def _save(self, step: Step) -> None:
        def alter(saved: Saved) -> Saved:
            entries, places = list(saved.entries), pair(saved.entries, self._blanks)
            for row, at in places.items():  # so that a page is still known after a second edit
                entries[at] = replace(
                    self._blanks[row], accepted=entries[at].accepted, rejected=entries[at].rejected
                )
            for (row, tag), verdict in step.verdicts.items():
                if row not in places:
                    places[row] = len(entries)
                    entries.append(self._blanks[row])
                entries[places[row]] = self._with_verdict(entries[places[row]], tag, verdict)
            merges = {tag: into for tag, into in {**saved.merges, **step.merges}.items() if into}
            return replace(
                saved, entries=tuple(e for e in entries if e.accepted or e.rejected), merges=merges
            )

        self.file.change(alter)
        self._follow()

    def _with_verdict(self, entry: Entry, tag: str, verdict: str | None) -> Entry:
        key = self.counted_as(tag).casefold()

        def tags(name: str) -> tuple[str, ...]:
            others = [own for own in getattr(entry, name) if self.counted_as(own).casefold() != key]
            return (*others, tag) if name == verdict else tuple(others)

        return replace(entry, accepted=tags(ACCEPTED), rejected=tags(REJECTED))

    def _follow(self) -> None:
        saved = self.file.saved
        self.decided = {row: saved.entries[at] for row, at in pair(saved.entries, self._blanks).items()}
        self._leads = {tag.casefold(): into for tag, into in saved.merges.items()}
