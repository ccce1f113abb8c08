"""The comparison and a few explained pages, as one HTML file that needs nothing else."""

import json
from collections.abc import Sequence

from markupsafe import Markup

from mimlviz.bags.sections import Batch
from mimlviz.core.progress import tracked
from mimlviz.core.settings import Settings
from mimlviz.evaluation.diagnosis import mistakes, reliability, tag_records
from mimlviz.study.leaderboard import Entry, Leaderboard, rank_methods
from mimlviz.study.page import Reading, cut_page
from mimlviz.study.study import Study
from mimlviz.ui.assets import asset, plotly_js, stylesheet
from mimlviz.ui.html import badge, count, el, join, title_of
from mimlviz.ui.setting_text import describe_settings
from mimlviz.ui.theme import Figure
from mimlviz.views.compare import diagnosis_figure as diagnosis
from mimlviz.views.compare.leaderboard_figure import (
    PAPER_FIGURES,
    figure_heading,
    paper_figure,
    standings_card,
)
from mimlviz.views.explore.scores_figure import bars_figure, bars_key, shown_tags, why_card
from mimlviz.views.explore.valleys_figure import curve_figure, curve_key, gap_card

N_PAGES = 3
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def report_page(study: Study, settings: Settings) -> str:
    *_, board = rank_methods(study, settings)
    corpus, split = study.corpus, study.split
    about = (
        f"{count(len(study.pages), study.kind.page)}: {len(split.training):,} to train on and "
        f"{len(split.validation):,} to score by. The {count(len(split.test), 'test ' + study.kind.page)} "
        f"play no part. Settings: {describe_settings(settings)}."
    )
    head = el(
        "header",
        el("span.mv-brand", "miml", el("b", "viz")),
        el("h1", f"{'Tagging' if study.kind.text else 'Classifying'} {corpus.name}"),
        bool(corpus.note) and el("span.mv-role.mv-role-training", corpus.note),
    )
    shown = study.showcases(N_PAGES) if study.kind.text else []  # pictures may not be ours to hand round
    pages = [_explained(study, settings, row) for row in tracked(study.kind.say("Explaining {pages}"), shown)]
    intro = el(
        "p",
        "Held-out pages, chosen by their length and shape rather than by how well they are tagged. "
        "Point at a curve, or click a tag.",
    )
    body = el(
        "main.mv.mv-report",
        head,
        el("p", about),
        _comparison(study, board),
        pages and [el("h1", "A few pages, explained"), intro, pages],
    )
    scripts = "".join(
        map(
            asset,
            ("ui/dom.js", "ui/theme.js", "ui/draw.js", "ui/save.js", "ui/table.js", "views/report/report.js"),
        )
    )
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"{el('title', f'mimlviz: {corpus.name}')}<style>{stylesheet()}</style></head>"
        f"<body>{body}<script>{plotly_js()}</script><script>{scripts}</script></body></html>"
    )


def _plot(classes: str, spec: Figure, label: str, **events: str) -> Markup:
    """`events` maps click or hover to the switch that a point's customdata sets."""
    return el(
        f"div.mv-plot.{classes}",
        data_spec=json.dumps(spec),
        data_label=label,
        **{f"data_on_{e}": s for e, s in events.items()},
    )


def _when(switch: str, value: object, shown: bool, *children: object, classes: str = "") -> Markup:
    """Content that shows while a switch has this value."""
    return el(
        f"div.{classes}",
        *children,
        data_switch=switch,
        data_when=json.dumps(value),
        hidden=None if shown else "",
    )


def _comparison(study: Study, board: Leaderboard) -> Markup:
    tuned = board.entry(None)

    def grid(entry: Entry) -> Markup:
        records = tag_records(entry.outcome)
        first = diagnosis.by_size(records)[0].tag
        figures = [
            el(
                "div.mv-figure",
                figure_heading(f.title, study.kind.say(f.hint)),
                _plot("", paper_figure(board, f, entry), f.title, click="method"),
            )
            for f in PAPER_FIGURES
        ]
        details = [
            _when(
                "tag",
                r.tag,
                r.tag == first,
                diagnosis.mistakes_card(
                    mistakes(entry.outcome, r.tag), study.pages, linked=False, kind=study.kind
                ),
                classes="mv-mistakes",
            )
            for r in records
        ]
        trust = (
            _plot("", diagnosis.reliability_figure(reliability(entry.outcome)), "Reliability")
            if entry.outcome.probabilistic
            else el("p.mv-nothing", f"{entry.name} gives no probabilities.")
        )
        return join(
            el("div.mv.mv-panel.mv-ranking", standings_card(study, board, entry)),
            el("div.mv.mv-panel.mv-figures", figures),
            el("div.mv.mv-panel.mv-per-tag", diagnosis.tags_card(entry.name, records, first, study.kind)),
            el("div.mv.mv-panel.mv-errors", details),
            el("div.mv.mv-panel.mv-trust", figure_heading(*diagnosis.RELIABILITY), trust),
        )

    return el(
        "section", [_when("method", e.name, e is tuned, grid(e), classes="mv-compare") for e in board.entries]
    )


def _explained(study: Study, settings: Settings, row: int) -> Markup:
    page, model = study.pages[row], study.model(settings)
    batch = Batch.of([page], settings.language)
    cutting, reading = (
        cut_page(batch, study.idf(settings.language), settings),
        Reading(model, model.reader.read(batch)),
    )
    sections = [
        el(f"section.mv-section.mv-c{at % 8}", el("header", badge(at)), _paragraphs(text), data_place=at)
        for at, text in enumerate(reading.sections.texts(0))
    ]
    gaps = [
        _when(
            "gap",
            at,
            at == cutting.deepest_gap,
            gap_card(cutting, cutting.curve.gap(at)),
            classes="mv-equations",
        )
        for at in range(len(cutting.curve.similarity))
    ]
    top = reading.ranking[0]
    reasons = [
        _when("why", tag, tag == top, why_card(reading, tag, reading.evidence(tag)))
        for tag in shown_tags(reading, None)
    ]
    return el(
        "section.mv-explained",
        el(
            "div.mv.mv-panel.mv-valleys",
            el("div.mv-head", el("h2.mv-clip", title_of(page)), curve_key(cutting)),
            _plot("mv-curve", curve_figure(cutting), "Similarity at each gap", hover="gap"),
            gaps,
            el("div.mv-text", sections, tabindex=0),
        ),
        el(
            "div.mv.mv-panel.mv-scores",
            el("div.mv-head", el("h2", "Which tags?"), bars_key(reading)),
            _plot("mv-bars", bars_figure(reading, None), "A score for each tag", click="why"),
            el("div.mv-reasons", reasons),
        ),
    )


def _paragraphs(text: str) -> Sequence[Markup]:
    return [el("p", line, dir="auto") for line in text.split("\n\n") if line.strip()]
