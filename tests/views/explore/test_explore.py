"""The Explore view's state, with no browser. Outside a kernel every refit runs at once."""

import re

import numpy as np
import plotly.graph_objects as go
import pytest
from driving import Parsed, cards, click, find, go_to, text_of, trace
from scipy.spatial.distance import cdist

import mimlviz
from mimlviz import Corpus, InputError, Page
from mimlviz.core.registry import TEXT_METHODS
from mimlviz.ui.widgets import Plot, descendants
from mimlviz.ui.worker import Worker


@pytest.fixture
def view(sample):
    view = mimlviz.explore(sample)
    yield view
    assert view._session.state.error is None


def training_pages(view):
    study = view._session.study
    return [study.pages[row] for row in study.split.training]


def test_opens_on_a_held_out_page_with_every_panel_drawn(view):
    assert view.page not in training_pages(view)
    assert len(training_pages(view)) == 84
    assert "not trained on" in text_of(view.scores)
    assert "model-written and model-labelled" in text_of(view.text)
    assert "projection" in text_of(view.medoids)
    assert len(trace(find(view, "mv-map"), "bags")["x"]) == 140
    assert len(trace(find(view, "mv-map"), "medoids")["x"]) == round(0.2 * 84)


@pytest.mark.parametrize("settings", [{}, {"window": 5, "cutoff": 0.5}, {"depth": "peaks", "window": 2}])
def test_the_curve_is_texttilings_and_the_models(view, settings):
    view.settings = settings
    cut = mimlviz.TextTiling(**settings).fit(training_pages(view)).segment(view.page.text)
    curve = find(view, "mv-curve")
    assert trace(curve, "similarity")["y"] == pytest.approx(cut.similarity, abs=1e-6)
    assert trace(curve, "depths")["y"] == pytest.approx(cut.depth[cut.depth > 0], abs=1e-6)
    assert find(view, "mv-text").marks["boundaries"] == cut.boundaries
    evidence = view.tagger.suggest(view.page)[0].evidence
    assert [piece.text for piece in sorted(evidence, key=lambda piece: piece.start)] == cut.sections


def test_pointing_at_a_gap_lights_its_windows_and_fills_in_the_equations(view):
    view.settings = {"window": 1}
    view.page = Page("Zorbs glimmer. Zorbs quarl. Quibs flonk. Quibs vex.")
    find(view, "mv-curve").act("hover", 0)
    marks = find(view, "mv-text").marks
    assert (marks["windows"], marks["shared"]) == ([0, 1, 2], ["zorbs"])
    idf = np.log(85) + 1  # of a word on none of the 84 training pages
    length = f"{idf * 2**0.5:.1f}"
    assert f"{idf**2:.1f} / ({length} × {length}) = 0.500" in text_of(view.valleys)
    find(view, "mv-curve").act("hover", 1)
    assert "(0.500 − 0.000) + (0.500 − 0.000) = 1.000 ≥ 1.000: cut" in text_of(view.valleys)
    find(view, "mv-curve").act("leave")
    assert "windows" not in find(view, "mv-text").marks


def test_clicking_a_section_finds_it_on_the_curve(view):
    text = find(view, "mv-text")
    text.act("section", 1)
    outline = trace(find(view, "mv-curve"), "selected section")
    assert outline["x"][0] - outline["width"][0] / 2 == text.marks["boundaries"][0]


@pytest.mark.parametrize("method", TEXT_METHODS)
def test_every_method_shows_its_taggers_scores_in_valid_figures(view, method):
    find(view, "mv-method").value = method
    fresh = mimlviz.Tagger(method=method).fit(training_pages(view)).suggest(view.page, top=10)
    assert trace(find(view, "mv-bars"), "scores")["x"] == pytest.approx([s.score for s in fresh], abs=1e-6)
    assert ("Nearest medoids" in text_of(view.medoids)) == method.startswith("mimlsvm")
    hidden = [
        c.children[0].description
        for c in find(view.medoids, "mv-controls").children
        if "mv-hidden" in c._dom_classes
    ]
    assert ("medoids" in hidden) != method.startswith("mimlsvm")
    click(view, "match")
    for plot in (widget for widget in descendants(view) if isinstance(widget, Plot)):
        go.Figure({"data": plot.spec["data"] + plot.overlay, "layout": plot.spec["layout"] | plot.tweaks})


def test_bars_tell_right_wrong_and_missed_apart(view, sample):
    seen = set()
    for page in sample.pages[:40]:
        view.page = page
        expected = [
            {(True, True): "✓ right", (True, False): "✗ wrong", (False, True): "missed"}.get(
                (s.chosen, s.tag in page.tags), ""
            )
            for s in view.tagger.suggest(page, top=10)
        ]
        assert [word.strip() for word in trace(find(view, "mv-bars"), "verdicts")["text"]] == expected
        assert ("its scores flatter" in text_of(view.scores)) == (page in training_pages(view))
        seen.update(expected)
    assert {"✓ right", "missed"} <= seen


def test_clicking_a_tag_lights_each_sections_share_and_leads_to_the_pages_that_pull(view):
    second = view.tagger.suggest(view.page)[1]
    find(view, "mv-bars").act("click", view.tagger.classes_.index(second.tag))
    shown = [float(label.split()[0].replace("−", "-")) for label, _ in find(view, "mv-text").marks["shares"]]
    assert shown == pytest.approx(
        [e.share for e in sorted(second.evidence, key=lambda e: e.start)], abs=0.0051
    )
    page = view.page
    click(view.scores, "training", 0)
    assert second.tag in view.page.tags
    view.page = page
    view._session.explain(second.tag)
    click(view.scores, "training", -1)
    assert second.tag not in view.page.tags


@pytest.mark.parametrize("kind", ["max", "average", "min"])
def test_the_marked_pairs_set_the_distance(view, kind):
    view.settings = {"distance": kind}
    click(view, "match")
    grid, shown = find(view, "mv-grid"), float(re.search(r"Distance (\S+):", text_of(view.medoids))[1])
    cells, pairs = np.array(trace(grid, "grid")["z"]), trace(grid, "pairs")
    assert cells[np.array(pairs["y"]) - 1, np.array(pairs["x"]) - 1].mean() == pytest.approx(shown, abs=1e-3)
    page = view.page
    grid.act("click", [0, 0])
    assert page.text[:30] in text_of(view.medoids)
    click(view, "open")
    bags = mimlviz.BagVectorizer().fit(training_pages(view)).transform([page, view.page])
    assert cells == pytest.approx(cdist(*(bag.toarray() for bag in bags)), abs=1e-4)


def test_the_map_holds_still_unless_the_distances_change(view):
    def points():
        return [trace(find(view, "mv-map"), "bags")[side] for side in "xy"]

    before = points()
    view.settings = {"n_medoids": 30, "gamma": 2, "C": 1, "random_state": 3}
    assert points() == before
    assert len(trace(find(view, "mv-map"), "medoids")["x"]) == 30
    assert find(view, "mv-n-medoids").value == "30"
    view.settings = {"distance": "max"}
    assert points() != before


def test_the_map_keeps_like_pages_together_and_colours_by_tag(view, sample):
    bags = trace(find(view, "mv-map"), "bags")
    apart = cdist(*[np.column_stack([bags["x"], bags["y"]])] * 2) + 9 * np.eye(140)
    shared = np.array([[len(set(a.tags) & set(b.tags)) for b in sample.pages] for a in sample.pages])
    assert shared[np.arange(140), apart.argmin(axis=1)].mean() > 1.5 * shared.mean()
    find(view, "mv-colour").value = "tag: music"
    assert trace(find(view, "mv-map"), "bags")["marker"]["color"] == ["music" in p.tags for p in sample.pages]


def test_page_and_settings_are_writable_and_observable(view, sample):
    seen = []
    view.observe(lambda change: seen.append((change.name, change.new)), ["page", "settings"])
    for way in (sample.pages[3], sample.pages[4].id, 5):
        view.page = way
    find(view, "mv-map").act("click", 6)
    find(view, "mv-window").value = 7
    assert [new for name, new in seen if name == "page"] == list(sample.pages[3:7])
    assert seen[-1][1]["window"] == view.settings.window == view.tagger.get_params()["window"] == 7
    view.settings = {**view.settings, "window": 12}
    assert find(view, "mv-window").value == 12


@pytest.mark.parametrize(
    ("name", "value"),
    [("page", "nowhere"), ("page", 140), ("settings", {"windw": 2}), ("settings", {"C": 0}), ("settings", 3)],
)
def test_a_bad_value_from_code_raises_and_changes_nothing(view, name, value):
    before = getattr(view, name)
    with pytest.raises(InputError):
        setattr(view, name, value)
    assert getattr(view, name) is before


def test_search_puts_titles_before_texts():
    pages = [
        Page("A comet passed.", title="Sky"),
        Page("Ice.", title="The COMET"),
        Page("No.", title="Other"),
    ]
    study = mimlviz.explore(Corpus(pages))._session.study
    assert (study.search("comet", 5), study.search("comet", 1), study.search("(.*", 5)) == ([1, 0], [1], [])


def test_a_failing_handler_shows_a_message_and_the_view_goes_on(view, capfd):
    find(view, "mv-map").act("click", 10**6)
    assert "That did not work (IndexError" in text_of(find(view, "mv-banner"))
    assert "Traceback" in capfd.readouterr().err
    find(view, "mv-map").act("click", 0)
    assert not find(view, "mv-banner").html


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ([["a", "b"]], "Only 1 page has tags"),
        ([[]] * 8, "No page has a tag"),
        ([["a"]] * 8, "The only tag is “a”"),
        ([["a", "b"]] * 8, "the same tags"),
    ],
)
def test_a_corpus_too_small_shows_its_valleys_and_what_is_missing(sample, tags, message):
    view = mimlviz.explore(
        Corpus([Page(page.text, tags=own) for page, own in zip(sample.pages, tags, strict=False)])
    )
    view.settings = {"window": 2}
    cut = mimlviz.TextTiling(window=2).segment(view.page.text)
    assert trace(find(view, "mv-curve"), "similarity")["y"] == pytest.approx(cut.similarity, abs=1e-6)
    for panel in (view.scores, view.medoids, go_to(view, "Tune"), go_to(view, "Compare")):
        assert message in text_of(panel)
    assert view._session.state.error is None
    with pytest.raises(InputError, match=message):
        view.tagger  # noqa: B018


@pytest.mark.parametrize(
    "texts", [["Same words here."] * 6, ["Bread rises.", "Comets fly."] * 3, ["It is.", "Ab cd."] * 5]
)
def test_the_smallest_corpora_that_can_be_learnt_work_in_every_view(texts):
    pages = [Page(text + "!" * at, tags="abc"[at % 3]) for at, text in enumerate(texts)]
    view = mimlviz.explore(Corpus(pages))
    click(view, "match")
    go_to(view, "Tune")
    assert "popular" in text_of(go_to(view, "Compare"))
    assert view._session.state.error is None


def test_copies_do_not_count_as_pages_to_learn_from():
    view = mimlviz.explore(Corpus([Page(f"Text {at % 2}.", tags="abc"[at % 3]) for at in range(8)]))
    assert "Only 2 pages have tags, duplicates aside" in text_of(view.scores)


def test_a_cold_start_shows_valleys_before_any_other_page_is_counted(sample, monkeypatch):
    jobs = []
    monkeypatch.setattr(Worker, "_run", lambda self, job: jobs.append(job))
    view = mimlviz.explore(Corpus(sample.pages[:30]))
    view.settings = {"window": 2}
    tiling = mimlviz.TextTiling(window=2)

    def drawn():
        return pytest.approx(trace(find(view, "mv-curve"), "similarity")["y"], abs=1e-6)

    assert tiling.segment(view.page.text).similarity == drawn()
    assert "A first cut" in text_of(view.valleys)
    assert len(jobs) == 3  # one count, and two fits
    jobs[0](lambda show: show())
    training = [sample.pages[row] for row in view._session.study.split.training]
    assert tiling.fit(training).segment(view.page.text).similarity == drawn()
    assert "A first cut" not in text_of(view.valleys)


def test_a_sliders_rounding_error_is_not_sent_back_to_it(view):
    slider = find(view, "mv-cutoff")
    slider.value = 0.1 + 0.2
    assert (view.settings["cutoff"], slider.value) == (0.3, 0.1 + 0.2)


def test_awkward_texts_can_be_pasted(view, shared):
    for path in shared("inputs/texts").glob("*.txt"):
        find(view, "mv-paste").value = text = path.read_text(encoding="utf-8")
        assert "".join(find(view, "mv-text").sentences) == text
        assert np.isfinite(trace(find(view, "mv-bars"), "scores")["x"]).all()
        assert "nan" not in text_of(view.valleys)


def test_users_text_is_never_markup(sample):
    nasty = '<img src=x onerror="1">'
    pages = [
        Page(nasty + p.text, title=nasty, tags=[nasty + tag for tag in p.tags]) for p in sample.pages[:40]
    ]
    view = mimlviz.explore(Corpus(pages, name=nasty, note=nasty))
    click(view, "match")
    view.settings = {"gamma": 5}
    go_to(view, "Tune")
    go_to(view, "Compare")
    assert nasty in text_of(view)
    assert not any("img" in Parsed(card.html).tags for card in cards(view))
    assert not any("<img" in str([w.spec, w.tweaks]) for w in descendants(view) if isinstance(w, Plot))
