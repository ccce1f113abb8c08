"""What the Scenes view adds to a study of bags: a user's photo, the worst mistakes, and who carries what."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mimlviz.bags.images import open_picture
from mimlviz.bags.instances import bag_of
from mimlviz.bags.sbn import sbn
from mimlviz.core.arrays import Floats, dense
from mimlviz.core.examples import BagPage
from mimlviz.core.records import Page
from mimlviz.core.stack import stacked
from mimlviz.evaluation.outcome import Outcome
from mimlviz.study.page import Reading

_KEPT_SIDE = 1024  # pixels; the bag is made from the whole photo first


def photo_page(content: bytes) -> BagPage:
    picture = open_picture(content)
    bag = sbn(picture)
    picture.thumbnail((_KEPT_SIDE, _KEPT_SIDE))
    return BagPage("", id="photo", title="Your photo", bag=bag, picture=lambda: picture)


@dataclass(frozen=True)
class Blunder:
    """A false tag that outranks a true one, and by how much."""

    row: int
    wrong: str
    missed: str
    margin: float


def blunders(outcome: Outcome) -> list[Blunder]:
    """The pages whose top tag is false, first those where it leads every true tag by most."""
    false, true = (np.where(side, outcome.scores, -np.inf) for side in (~outcome.truth, outcome.truth))
    margins = false.max(axis=1) - true.max(axis=1)
    wrong, missed = false.argmax(axis=1), true.argmax(axis=1)
    return [
        Blunder(int(outcome.rows[at]), outcome.tags[wrong[at]], outcome.tags[missed[at]], float(margins[at]))
        for at in np.argsort(-margins, kind="stable")
        if margins[at] >= 0  # a tie never flatters
    ]


def carriers(reading: Reading, tags: Sequence[int]) -> Floats:
    """Each instance's share of each tag's score, a row per tag. It is empty if the method has no working."""
    evidence = reading.model.fitted.evidence(reading.sections, tags)
    return np.array([[piece.share for piece in pieces] for pieces in evidence])


def feature_ranges(pages: Sequence[Page]) -> tuple[Floats, Floats]:
    """Each feature's least and greatest value, for shading. No model sees these."""
    values = stacked(map(bag_of, pages)).instances
    return dense(values.min(axis=0)).ravel(), dense(values.max(axis=0)).ravel()
