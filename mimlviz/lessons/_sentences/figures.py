"""A page with its sentences lit, and the training pages that taught one of its words."""

from collections.abc import Collection, Sequence

from markupsafe import Markup

from mimlviz.bags.tokens import stop_words_of, word_spans
from mimlviz.core.records import Page
from mimlviz.lessons._sentences.data import Training
from mimlviz.passages.located import Located
from mimlviz.tagger import Suggestion
from mimlviz.ui.html import button, el, flag, join, percent


def _words(text: str, chosen: str, lit: Collection[str] = ()) -> Markup:
    """The text, with a button for each word that the tagger reads."""
    pieces: list[object] = []
    done = 0
    for word, start, end in word_spans(text):
        if word not in stop_words_of("en") and start >= done:
            shown = text[start:end]
            pressed = flag(shown.casefold() == chosen.casefold())
            marked = el("mark", shown) if shown in lit else shown
            pieces += [text[done:start], button("mv-word", "word", shown, marked, aria_pressed=pressed)]
            done = end
    return el("p", pieces, text[done:], dir="auto")


def training_card(page: Page, tag: str, word: str) -> Markup:
    tags = [button("mv-button", "tag", one, one, aria_pressed=flag(one == tag)) for one in page.tags]
    return join(el("h3", page.title, el("span.mv-buttons", tags)), _words(page.text, word))


def lit_card(found: Located, suggestions: Sequence[Suggestion], tag: str, word: str) -> Markup:
    """A row for each sentence and a column for each tag, headed by the whole page's probability."""
    lit = {one.text for one in found.words(tag)}
    heads = [
        button(
            "mv-tag-head",
            "tag",
            one.tag,
            el("b", one.tag),
            f"{percent(one.probability or 0)}{' ✓' * one.chosen}",
            aria_pressed=flag(one.tag == tag),
        )
        for one in suggestions
    ]
    rows = [el("div.mv-lit-row", el("small", "The whole page's tags; ✓ is chosen"), heads)]
    for (start, end), row in zip(found.spans, found.strengths.tolist(), strict=True):
        strengths = dict(zip(found.tags, row, strict=True))
        cells = [
            el("output", f"{value:.1f}" if value >= 0.05 else "", style=f"--mv-strength: {value:.2f}")
            for value in (strengths[one.tag] for one in suggestions)
        ]
        sentence = _words(found.text[start:end].strip(), word, lit)
        rows.append(el("div.mv-lit-row", sentence, cells, style=f"--mv-strength: {strengths[tag]:.2f}"))
    return join(rows)


def word_card(training: Training, tag: str, word: str) -> Markup:
    """A square for each training page, filled if it holds the word."""
    if not word:
        return el("p", f"No word here speaks for “{tag}”. Click one to see why.")
    holding, groups = training.holding(word).tolist(), []
    for tagged, name in ((True, f"tagged “{tag}”"), (False, "others")):
        held = [
            has for has, page in zip(holding, training.pages, strict=True) if (tag in page.tags) == tagged
        ]
        groups += [
            el("p", el("b", f"{sum(held) / len(held):.0%}"), f": {sum(held)} of {len(held)} {name}"),
            el("div.mv-squares", [el(f"i.{'mv-holds' * has}") for has in sorted(held, reverse=True)]),
        ]
    return join(el("h3", f"Training pages with “{word}”"), groups)


def reason_card(found: Located, tag: str) -> Markup:
    best = found.best(tag)
    if best is None:
        return join(f"No sentence speaks for “{tag}”.")
    return join(f"Most about “{tag}”: ", el("b", best.text, dir="auto"))
