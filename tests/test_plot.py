"""The plot functions: their numbers, and that each stands alone."""

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.spatial.distance import cdist

import mimlviz
from mimlviz import InputError, Page, Tagger, TextTiling, plot

TEXT = "Knead the dough. Bake the bread. Stir the soup. Comets fly past. A planet glows. Stars fade at dawn."
FIRST, SECOND = np.array([[0.0, 0], [1, 0], [9, 0]]), np.array([[0.0, 1], [2, 0]])


@pytest.fixture(scope="module")
def tagger(sample):
    return Tagger(method="mimlsvm").fit(sample.pages[:60])


def named(figure, name):
    [trace] = [trace for trace in figure.data if trace.name == name and trace.visible is not False]
    return trace


def test_every_figure_stands_alone(tagger, sample):
    result = mimlviz.evaluate(sample.pages[:40], methods=["popular", "ml-knn"], test="dashboard")
    figures = [
        plot.valleys(TextTiling().segment(TEXT), found=tagger.locate(TEXT)),
        plot.valleys("One sentence."),
        plot.distances(mimlviz.hausdorff_distances([FIRST, SECOND])),
        plot.distances(FIRST, SECOND),
        plot.medoids(tagger, sample),
        plot.medoids(tagger, sample, page=TEXT, tag="Music"),
        plot.medoids(tagger, sample, page="qwzx vvkk"),
        plot.scores(tagger.suggest(TEXT)),
        plot.margins(tagger, sample, "music"),
        plot.passages(tagger.locate(TEXT, spans="sections")),
        plot.comparison(result),
    ]
    for figure in figures:
        assert type(figure) is go.Figure
        assert all(part.title.text for part in (figure.layout, figure.layout.xaxis, figure.layout.yaxis))
        assert "var(" not in figure.to_html(include_plotlyjs=False)


def test_the_slider_shows_each_windows_own_curve():
    figure = plot.valleys(TEXT)
    assert named(figure, "similarity").y == pytest.approx(TextTiling().segment(TEXT).similarity, abs=1e-6)
    for window, step in enumerate(figure.layout.sliders[0].steps, 1):
        figure.plotly_restyle({"visible": list(step.args[0]["visible"])})
        cut = TextTiling(window=window).segment(TEXT)
        assert named(figure, "similarity").y == pytest.approx(cut.similarity, abs=1e-6)
        assert (step.label, list(named(figure, "cut").x)) == (str(window), cut.boundaries)


@pytest.mark.parametrize(("kind", "pair", "distance"), [("max", (3, 2), "7.000"), ("min", (1, 1), "1.000")])
def test_two_bags_show_the_pair_that_decides(kind, pair, distance):
    figure = plot.distances(FIRST, SECOND, kind=kind)
    assert np.array(named(figure, "grid").z) == pytest.approx(cdist(FIRST, SECOND))
    assert (*named(figure, "pairs").y, *named(figure, "pairs").x) == pair
    assert distance in figure.layout.title.text


def test_the_bars_points_and_rows_are_the_taggers_numbers(tagger, sample):
    suggestions, held = tagger.suggest(TEXT), sample.pages[60:]
    assert list(plot.scores(suggestions).data[0].x) == [one.score for one in suggestions]
    scores = tagger.decision_function(held)[:, tagger.classes_.index("pets")]
    has, figure = np.array(["pets" in page.tags for page in held]), plot.margins(tagger, held, "pets")
    assert named(figure, "with").x == pytest.approx(scores[has], abs=1e-5)
    assert named(figure, "without").x == pytest.approx(scores[~has], abs=1e-5)
    found = tagger.locate(TEXT)
    figure = plot.passages(found, tags=["astronomy", "cooking"])
    assert figure.layout.yaxis.ticktext == ("cooking", "astronomy")
    columns = [found.tags.index(tag) for tag in figure.layout.yaxis.ticktext]
    assert np.array(named(figure, "rows").customdata) == pytest.approx(found.scores[:, columns], abs=1e-5)


def test_a_method_with_no_medoids_names_the_nearest_training_pages(sample):
    pages = [Page(page.text, title=f"<i>{at}", tags=page.tags) for at, page in enumerate(sample.pages[:30])]
    figure = plot.medoids(Tagger().fit(pages), pages, page=Page(pages[7].text))
    assert len(named(figure, "bags").x) == 30
    assert any("<b>A</b>  &lt;i&gt;7 " in label.text for label in figure.layout.annotations)


def test_the_wrong_thing_gets_a_message(tagger, sample, tmp_path):
    tagger.save(tmp_path / "model")
    calls = {
        "segment": lambda: plot.valleys([1, 2]),
        "same sentences": lambda: plot.valleys(TEXT, found=tagger.locate("Bread.")),
        "two bags": lambda: plot.distances([FIRST, SECOND]),
        "not learnt": lambda: plot.medoids(Tagger(), sample),
        "saved model": lambda: plot.medoids(Tagger.open(tmp_path / "model"), sample),
        "no suggestion": lambda: plot.scores([]),
        "no tag 'nothing'": lambda: plot.margins(tagger, sample, "nothing"),
        "locate": lambda: plot.passages(TEXT),
        "evaluate": lambda: plot.comparison({}),
    }
    for words, call in calls.items():
        with pytest.raises(InputError, match=words):
            call()
