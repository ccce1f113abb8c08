"""The comparison and a few explained pages, as one HTML file that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from mimlviz.core.errors import InputError
from mimlviz.core.progress import tracked
from mimlviz.core.records import Page
from mimlviz.core.settings import Settings
from mimlviz.evaluation.diagnosis import mistakes, tag_records
from mimlviz.evaluation.plan import DASHBOARD
from mimlviz.study.leaderboard import Contest, Entry, Leaderboard
from mimlviz.study.study import Study
from mimlviz.ui.assets import asset, plotly_js, stylesheet
from mimlviz.ui.html import count, el, join
from mimlviz.ui.setting_text import describe_settings
from mimlviz.views.compare import diagnosis_figure as diagnosis
from mimlviz.views.compare.curves_figure import curves_card, curves_figure, curves_of
from mimlviz.views.compare.leaderboard_figure import QUESTION, standings_card
from mimlviz.views.report.explained import explained
from mimlviz.views.report.switches import plot, when

N_PAGES, N_TAGS = 3, 50
MAX_BYTES = 10_000_000  # so that it can be mailed
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_SCRIPTS = ("ui/dom.js", "ui/theme.js", "ui/draw.js", "ui/save.js", "ui/table.js", "views/explore/text.js")


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(2000)
    return start.startswith(b"<!DOCTYPE html>") and b"<title>mimlviz: " in start


def report_page(study: Study, settings: Settings, asked: Sequence[Page] = ()) -> str:
    """With no pages `asked` for, it explains a few held-out ones. Pictures may not be ours to hand round."""
    others = [settings.with_method(name) for name in study.kind.methods if name != settings.method]
    *_, board = Contest(study, DASHBOARD, settings.min_tag_pages).rank(settings, others)
    corpus, split = study.corpus, study.split
    about = (
        f"{count(len(study.pages), study.kind.page)}: {len(split.training):,} to train on and "
        f"{len(split.validation):,} to score by. The {count(len(split.test), 'test ' + study.kind.page)} "
        f"play no part in the scores. Settings: {describe_settings(settings)}."
    )
    head = el(
        "header",
        el("span.mv-brand", "miml", el("b", "viz")),
        el("h1", f"{'Tagging' if study.kind.text else 'Classifying'} {corpus.name}"),
        bool(corpus.note) and el("span.mv-role.mv-role-training", corpus.note),
    )
    grids = [
        when("method", e.name, board.current.name, _grid(board, e), classes="mv-compare")
        for e in board.entries
    ]
    shown = asked or [study.pages[row] for row in study.showcases(N_PAGES) if study.kind.text]
    pages = [explained(study, settings, page) for page in tracked("Explaining pages", shown)]
    chosen = "Held-out pages, chosen by their length and shape rather than by how well they are tagged. "
    intro = [
        el("h1", "A page, explained" if len(pages) == 1 else "A few pages, explained"),
        el("p", "" if asked else chosen, "Click a tag, point at a curve, or move its window."),
    ]
    while True:
        body = el("main.mv.mv-report", head, el("p", about), el("section", grids), pages and [intro, pages])
        document = _document(corpus.name, body)
        if (size := len(document.encode())) < MAX_BYTES or not pages:
            return document
        if asked:
            raise InputError(
                f"That report would take {size / 1e6:.1f} MB, and the limit is {MAX_BYTES / 1e6:.0f} MB. "
                "Name fewer pages, or shorter ones."
            )
        pages.remove(max(pages, key=len))


def _document(name: str, body: Markup) -> str:
    scripts = "".join(map(asset, _SCRIPTS)).replace("export default", "const pageText =")
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"{el('title', f'mimlviz: {name}')}<style>{stylesheet()}</style></head><body>{body}"
        f"<script>{plotly_js()}</script><script>{scripts}{asset('views/report/report.js')}</script></body></html>"
    )


def _grid(board: Leaderboard, entry: Entry) -> Markup:
    outcome, offered = entry.outcome, curves_of(entry.outcome)
    ranking = el(
        "div.mv.mv-panel.mv-ranking", el("h2", QUESTION), el("div.mv-standings", standings_card(board, entry))
    )
    if not outcome.measures:
        return ranking
    records = sorted(tag_records(outcome), key=lambda record: -record.n_pages)[:N_TAGS]
    first = diagnosis.most_mistaken(records)

    def curves(name: str) -> Markup:
        label = outcome.settings.kind.say(offered[name].question)
        drawn = plot("mv-method-curves", curves_figure(board, offered[name], entry), label, click="method")
        return when("curves", name, next(iter(offered)), curves_card(outcome, name), drawn, classes="mv-list")

    def errors(tag: str) -> Markup:
        card = diagnosis.mistakes_card(mistakes(outcome, tag), board.plan.pages, outcome, linked=False)
        return when("tag", tag, first, card, classes="mv-mistakes")

    few = len(records) < len(outcome.tags) and el(
        "p.mv-hint", f"The {N_TAGS} commonest of {len(outcome.tags):,}"
    )
    trust = plot("mv-reliability", diagnosis.reliability_figure(outcome), "Reliability")
    return join(
        ranking,
        el("div.mv.mv-panel.mv-figures", map(curves, offered)),
        el("div.mv.mv-panel.mv-per-tag", diagnosis.tags_card(entry, records, first), few),
        el("div.mv.mv-panel.mv-errors", [errors(record.tag) for record in records]),
        el("div.mv.mv-panel.mv-trust", diagnosis.reliability_card(outcome), trust),
    )
