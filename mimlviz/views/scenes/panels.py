"""The two panels that the Scenes view adds to the map and the scores: the bag, and the worst mistakes."""

from typing import Any

from traitlets import Int

from mimlviz.bags.instances import bag_of
from mimlviz.core.arrays import Floats
from mimlviz.core.classroom import in_class
from mimlviz.core.errors import InputError
from mimlviz.study.scenes import blunders, carriers, feature_ranges, photo_page
from mimlviz.ui.assets import asset
from mimlviz.ui.html import button, clip, el, join, title_of
from mimlviz.ui.widgets import Card, Part, Search, box, set_class
from mimlviz.views.datasets import Datasets
from mimlviz.views.panel import Panel
from mimlviz.views.scenes.cards import carriers_card, gallery_card, picture_card, rows_card, values_card
from mimlviz.views.session import Session

# A websocket drops a message of over 10 MiB without a word, and JupyterLab's limit is not ours to raise.
MAX_PHOTO = 10_000_000  # bytes
_N_FOUND = 12
_N_CARRIED = 5


class Pointer(Card):
    """A card whose buttons answer the pointer and the arrow keys at once, and then tell Python."""

    _esm = asset("views/scenes/pointer.js")
    pointed = Int().tag(sync=True)


class PhotoDrop(Part):
    """Sends a photo that is chosen or dropped on the view, or else the size of one that is too large."""

    _esm = asset("ui/dom.js") + asset("views/scenes/photo.js")
    limit = Int(MAX_PHOTO).tag(sync=True)


class BagPanel(Panel):
    def __init__(self, session: Session, datasets: Datasets) -> None:
        super().__init__(session, "bag")
        self._datasets = datasets
        self._last_row = 0
        self._ranges: tuple[Floats, Floats] | None = None
        search = Search(session, "Find by name or class…", self._find, self._open)
        steps = Card(session, "mv-buttons").on(step=lambda by: self._open(self._last_row + by))
        steps.show(
            join(
                button("mv-button", "step", by, sign, aria_label=name, title=name)
                for by, sign, name in ((-1, "‹", "Previous"), (1, "›", "Next"))
            )
        )
        photo = PhotoDrop(session, "mv-photo").on(photo=self._classify, too_large=self._refuse)
        self._title = Card(session, "mv-title").on(offer=lambda name: session.update(offer=name))
        self._bag = Pointer(session, "mv-instances").on(point=lambda at: session.update(section=at))
        self._values = Card(session, "mv-values")
        self._carriers = Card(session, "mv-carriers mv-results").on(tag=session.explain)
        head = box("mv-head", search, steps, photo)
        self.children = [head, self._title, self._bag, self._values, self._carriers]
        session.watch(self._forget, "study")
        session.watch(self._draw_bag, "page")
        session.watch(self._draw_values, "page", "section")
        session.watch(self._draw_carriers, "reading", "tag")
        session.watch(lambda: set_class(self, "mv-stale", not self._state.fresh), "fresh")

    def _forget(self) -> None:
        self._ranges = None
        for name in ("patch", "digit", "instance"):
            set_class(self, f"mv-of-{name}", self._session.study.kind.section == name)

    def _find(self, query: str) -> list[tuple[Any, str, str]]:
        pages, rows = self._session.study.pages, self._session.study.search(query, _N_FOUND)
        return [(row, title_of(pages[row]), clip(", ".join(pages[row].tags), 80)) for row in rows]

    def _open(self, row: int) -> None:
        pages = self._session.study.pages
        self._session.open(pages[row % len(pages)])

    def _classify(self, content: bytes) -> None:
        if self._session.study.kind.section != "patch":
            raise InputError("Only a model of photos can classify a photo. Choose the scene data first.")
        self._session.open(photo_page(bytes(content)))

    def _refuse(self, size: int) -> None:
        raise InputError(
            f"That file has {size:,} bytes, and a photo may have {MAX_PHOTO // 10**6} MB. Use a smaller copy."
        )

    def _draw_bag(self) -> None:
        state, study = self._state, self._session.study
        if study.kind.text:
            return
        page, place = state.page, "Not saved, and not part of a link"
        if state.row is not None:
            self._last_row, place = state.row, f"{state.row + 1:,} of {len(study.pages):,}"
        about = " · ".join(filter(None, [place, clip(", ".join(page.tags), 120)]))
        offer = study.kind.section == "digit" and not self._datasets.has_scenes and not in_class()
        self._title.show(
            join(
                el("div.mv-head", el("h2.mv-clip", title_of(page)), el("small.mv-clip", about, title=about)),
                offer
                and el(
                    "p.mv-offer",
                    "These digits stand in for the scene pictures.",
                    button("mv-button.mv-primary", "offer", "scene", "Get them…"),
                ),
            )
        )
        if study.kind.pictured:
            self._bag.show(picture_card(page, study.kind))
        else:
            self._ranges = self._ranges or feature_ranges(study.pages)
            self._bag.show(rows_card(page, *self._ranges))

    def _draw_values(self) -> None:
        state, kind = self._state, self._session.study.kind
        if kind.text:
            return
        at = state.section
        if (
            at is None or at >= bag_of(state.page).shape[0]
        ):  # the pointer may have crossed a new bag on its way
            at = 4 if kind.section == "patch" else 0
        self._bag.pointed = at
        self._values.show(values_card(state.page, at, kind))

    def _draw_carriers(self) -> None:
        reading, tag = self._state.reading, self._state.tag
        if reading is None or tag is None or self._session.study.kind.text:
            self._carriers.show(None)
            return
        tags = reading.ranking[:_N_CARRIED]
        if (selected := reading.model.tags.index(tag)) not in tags:
            tags[-1] = selected
        self._carriers.show(carriers_card(reading, tags, carriers(reading, tags), tag))


class GalleryPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "bag-gallery")
        self._tiles = Card(session, "mv-list").on(visit=lambda target: session.visit(*target))
        self.children = [self._veiled(self._tiles)]
        session.watch(self._draw, "fit", "page")
        session.watch(
            lambda: self._show_freshness(empty=self._state.fit is None, fresh=self._state.fresh),
            "fit",
            "fresh",
            "problem",
        )

    def _draw(self) -> None:
        fit, study = self._state.fit, self._session.study
        if fit and not study.kind.text:
            found, n_scored = blunders(fit.outcome), len(fit.outcome.rows)
            self._tiles.show(gallery_card(found, n_scored, study.pages, study.kind, self._state.row))
