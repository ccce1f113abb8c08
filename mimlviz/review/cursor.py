"""A review under way: its two queues, and the place that the user has reached."""

from dataclasses import dataclass

from mimlviz.core.progress import listening
from mimlviz.review.decisions import ACCEPTED, Review
from mimlviz.review.predictions import Passage, Predictions

UNTAGGED, INCOMPLETE = "untagged", "incomplete"
LEAST_OFFERS = 5  # a page shows this many, so that a near miss needs no typing
_HOPELESS = 0.01  # but none under this, save its best
THRESHOLD = 0.5


@dataclass(frozen=True)
class Line:
    """A tag on offer. One that was typed, or was accepted before the last training, has no probability."""

    tag: str
    probability: float | None
    verdict: str | None
    passage: Passage | None


class Cursor:
    """The order is fixed when the model is trained, so that no page moves while the user works."""

    def __init__(self, review: Review, predictions: Predictions, threshold: float = THRESHOLD) -> None:
        self.review, self.predictions, self.threshold = review, predictions, threshold
        self.confidence = predictions.confidence()
        rows = range(len(review.corpus))
        self._order = sorted(rows, key=lambda row: (row in review.decided, -self.confidence[row]))
        self._passages: dict[tuple[int, tuple[str, ...]], dict[str, Passage]] = {}
        self.row: int | None = None
        self.line = 0
        self.show(UNTAGGED if self.queue(UNTAGGED) else INCOMPLETE)

    def queue(self, which: str) -> list[int]:
        """Pages that came with no tag, or tagged pages that lack one which reaches the threshold."""
        pages, decided = self.review.corpus.pages, self.review.decided
        if which == UNTAGGED:
            return [row for row in self._order if not pages[row].tags]
        likely = self.confidence >= self.threshold
        return [row for row in self._order if pages[row].tags and (likely[row] or row in decided)]

    def show(self, which: str) -> None:
        self.which, rows = which, self.queue(which)
        self.go(next((row for row in rows if row not in self.review.decided), rows[0] if rows else None))

    def go(self, row: int | None) -> None:
        self.row = row
        if row is not None:
            self.which = INCOMPLETE if self.review.corpus.pages[row].tags else UNTAGGED
        self.line = next((at for at, line in enumerate(self.lines()) if not line.verdict), 0)

    def turn(self, by: int) -> None:
        if self.row in (rows := self.queue(self.which)):
            self.go(rows[min(max(rows.index(self.row) + by, 0), len(rows) - 1)])
        else:
            self.show(self.which)

    def move(self, by: int) -> None:
        self.line = max(min(self.line + by, len(self.lines()) - 1), 0)

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self.turn(0)

    def lines(self) -> list[Line]:
        """The current page's suggestions, then any other tags accepted for it."""
        row, review = self.row, self.review
        if row is None:
            return []
        ranked = self.predictions.offers(row, self.threshold, LEAST_OFFERS)
        offers = {tag: chance for at, (tag, chance) in enumerate(ranked) if not at or chance >= _HOPELESS}
        if (key := (row, tuple(offers))) not in self._passages:
            with listening(lambda step, done: None):  # one page's work is no step of the training
                self._passages[key] = self.predictions.passages(row, list(offers))
        listed = {review.counted_as(tag).casefold() for tag in offers}
        others = [tag for tag in review.accepted(row) if review.counted_as(tag).casefold() not in listed]
        return [
            Line(tag, offers.get(tag), review.verdict(row, tag), self._passages[key].get(tag))
            for tag in (*offers, *others)
        ]

    def judge(self, verdict: str) -> None:
        """Decide on the tag at the cursor, and move down."""
        if self.row is not None and (lines := self.lines()):
            self.review.decide([(self.row, lines[min(self.line, len(lines) - 1)].tag)], verdict)
            self.move(1)

    def toggle(self, tag: str, verdict: str) -> None:
        """Give a verdict, or take it back if the tag has it already."""
        if self.row is not None:
            self.point_at(tag)
            same = self.review.verdict(self.row, tag) == verdict
            self.review.decide([(self.row, tag)], None if same else verdict)
            self.move(0)

    def type_in(self, typed: str) -> None:
        """Accept typed tags, and go to the last of them, which may be out of sight."""
        if self.row is not None:
            before = set(self.review.accepted(self.row))
            self.review.type_in(self.row, typed)
            for line in self.lines():
                if line.verdict == ACCEPTED and line.tag not in before:
                    self.point_at(line.tag)

    def confident(self, rows: list[int]) -> list[tuple[int, str]]:
        """The undecided suggestions on these pages that reach the threshold."""
        return [
            (row, tag)
            for row in rows
            if self.confidence[row] >= self.threshold
            for tag, _ in self.predictions.offers(row, self.threshold)
            if not self.review.verdict(row, tag)
        ]

    def accept_page(self) -> None:
        if self.row is not None:
            self.review.decide(self.confident([self.row]), ACCEPTED)
            self.turn(1)

    def accept_all(self) -> None:
        """For untagged pages only: the precision to expect says nothing of pages that someone has tagged."""
        self.review.decide(self.confident(self.queue(UNTAGGED)), ACCEPTED)
        if self.which == UNTAGGED:
            self.show(UNTAGGED)  # on to the pages that are left

    def undo(self) -> None:
        """Take back the last step, and return to where it was taken."""
        if (step := self.review.undo()) and step.verdicts:
            row, tag = next(iter(step.verdicts))
            self.go(row)
            self.point_at(tag)

    def point_at(self, tag: str) -> None:
        self.line = next((at for at, line in enumerate(self.lines()) if line.tag == tag), self.line)
