"""Copy link, talks, presenter mode and reconnecting: the tools that the dashboard and each lesson share."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from traitlets import Dict, List, Unicode

from mimlviz.core.errors import InputError
from mimlviz.study import links
from mimlviz.study.syllabus import DASHBOARD, TOPICS
from mimlviz.ui.assets import asset
from mimlviz.ui.store import Store
from mimlviz.ui.widgets import Part


class Toolbar(Part):
    """`restore` applies a link's state, and returns what it had to leave out, each as a phrase."""

    _esm = asset("ui/dom.js") + asset("ui/talk.js") + asset("ui/toolbar.js")
    link = Unicode().tag(sync=True)
    notebook = Unicode().tag(sync=True)
    notebooks: "List[str]" = List([DASHBOARD, *(topic.notebook for topic in TOPICS)]).tag(sync=True)
    lecture = Dict().tag(sync=True)

    def __init__(
        self, store: Store[Any], notebook: str, restore: Callable[[dict[str, Any]], list[str]]
    ) -> None:
        super().__init__(
            store, "mv-toolbar", notebook=notebook, lecture=json.loads(asset("lessons/lecture.json"))
        )
        self._restore = restore
        self.on(restore=self._open, notice=lambda text: store.update(notice=text))
        # Answered without the lock, which a slow handler may hold although the kernel is alive.
        self._handlers["ping"] = lambda _: self.send({"act": "pong"})

    def capture(self, state: Mapping[str, Any]) -> None:
        self.link = links.encode(state)

    def _open(self, link: str) -> None:
        try:
            left_out = self._restore(links.decode(link))
            notice = f"Part of this link could not be used: {'; '.join(left_out[:4])}." if left_out else None
        except InputError as error:
            self._restore({})
            notice = f"This link could not be opened, as {error}. This is the usual starting view."
        self._store.update(notice=notice)
        self.send({"act": "restored"})
