"""The same pages in each of the four frameworks, and one page crossing either bridge."""

from collections import defaultdict
from collections.abc import Iterable

from markupsafe import Markup

from mimlviz.lessons._frameworks.data import EXAMPLES, FEATURES, TAGS, Section, embedding, feature_of
from mimlviz.lessons.drawing import Plane, Point, polygon, segment, shape, text
from mimlviz.ui.html import button, count, el, flag, join

# By whether a page may have many instances, and whether it may have many labels.
FRAMEWORKS = {
    (False, False): "Ordinary",
    (False, True): "Multi-label",
    (True, False): "Multi-instance",
    (True, True): "MIML",
}
_PLANE = Plane(5, 5, 54)
_TINTS = dict(zip(EXAMPLES, ("mv-c6", "mv-c2", "mv-c3", "mv-c7"), strict=True))
_CAPTIONS = {"A": (0.3, 1.9), "B": (2.4, 2.3), "C": (4.1, 1.45), "D": (1.6, 4.85)}  # clear of every instance


def _numbers(values: Iterable[float]) -> str:
    return f"({', '.join(f'{round(value, 1):g}' for value in values)})"


def _tags(tags: Iterable[str], kept: Iterable[str] = TAGS) -> Markup:
    return el("span.mv-labels", [el(f"{'span' if tag in kept else 'del'}.mv-tag", tag) for tag in tags])


def _marked(section: Section) -> Markup:
    words = [
        piece if (at := feature_of(piece)) is None else el(f"span.mv-feature{at}", piece)
        for piece in section.pieces
    ]
    return el("span", words)


def _legend() -> Markup:
    sea, food = (el(f"span.mv-feature{at}", name) for at, name in enumerate(FEATURES))
    return join("(", sea, ", ", food, ")")


def pages_card(instances: bool, labels: bool) -> Markup:
    pages = []
    for name, example in EXAMPLES.items():
        head = el("h3", el("span.mv-badge", name), example.title, _tags(example.tags, example.labels(labels)))
        kind = "b" if instances else "del"
        rows = [el("p", _marked(one), el(kind, _numbers(one.instance))) for one in example.sections]
        mean = el("div.mv-mean", el("small", "mean"), el("b", _numbers(example.instances(False)[0])))
        pages.append(el(f"div.mv-example.{_TINTS[name]}", head, el("div", rows), not instances and mean))
    return join(el("p.mv-hint", "Model-written and model-labelled. Numbers: ", _legend()), pages)


def switch_card(instances: bool, labels: bool) -> Markup:
    def row(many: bool) -> list[Markup]:
        return [
            el("small", "many instances" if many else "one instance"),
            *(
                button(
                    "mv-button",
                    "pick",
                    [many, several],
                    FRAMEWORKS[many, several],
                    aria_pressed=flag((many, several) == (instances, labels)),
                )
                for several in (False, True)
            ),
        ]

    return join(el("span"), el("small", "one label"), el("small", "many labels"), row(False), row(True))


def _places() -> dict[Point, list[str]]:
    """The pages whose means lie at each place."""
    places = defaultdict(list)
    for name, example in EXAMPLES.items():
        places[_PLANE(example.instances(False)[0])].append(name)
    return places


def plane_figure(instances: bool, labels: bool) -> Markup:
    """What the learner is given. Instances slide together when a page must be one point."""
    outlines, dots, captions = [], [], []
    for name, example in EXAMPLES.items():
        own, mean = [_PLANE(row) for row in example.bag], _PLANE(example.instances(False)[0])
        tint = _TINTS[name]
        if instances:
            outlines.append(polygon(f"mv-outline.{tint}", own))
        else:
            outlines += [
                el(f"g.mv-ghost.{tint}", segment("", at, mean), shape("circle", cx=at[0], cy=at[1], r=5))
                for at in own
            ]
        for at, (x, y) in enumerate(own if instances else [mean] * len(own), 1):
            on_top = at == len(own) and name == _places()[mean][-1]
            letters = name if instances else "".join(_places()[mean]) * on_top
            disc = [shape("circle", r=11 if instances else 14), text("mv-middle.mv-strong", (0, 0), letters)]
            dots.append(el(f"g.mv-disc.{tint}", disc, transform=f"translate({x:.1f} {y:.1f})"))
        x, y = _PLANE(_CAPTIONS[name])
        captions.append(text("mv-haloed.mv-strong", (x, y), name))
        captions += [
            text("mv-haloed", (x + 17, y + 16 * line), tag) for line, tag in enumerate(example.labels(labels))
        ]
    return _PLANE.draw(*FEATURES, el("g", outlines), el("g", dots), el("g", captions))


def loss_card(instances: bool, labels: bool) -> Markup:
    losses = []
    if not instances:
        n_sections = sum(len(example.sections) for example in EXAMPLES.values())
        merged = [" and ".join(names) for names in _places().values() if len(names) > 1]
        losses.append(
            f"{n_sections} sections blur into {len(EXAMPLES)} means, and {merged[0]} look the same."
        )
    if not labels:
        lost = [f"{name} loses “{tag}”" for name, example in EXAMPLES.items() for tag in example.tags[1:]]
        losses.append(f"{' and '.join(lost)}.")
    return join(el("b", "Thrown away: "), " ".join(losses) or "nothing. Every section and every tag is kept.")


def routes_card(bridge: str) -> Markup:
    """The two ways down from MIML to ordinary learning (Zhou and Zhang, section 2)."""
    learners = {"multi-instance": "bridge 1: MIMLBoost", "multi-label": "bridge 2: MIMLSVM"}
    routes = [
        button("mv-node", "pick", name, el("b", name.capitalize()), about, aria_pressed=flag(name == bridge))
        for name, about in learners.items()
    ]
    return join(
        el("p.mv-node", el("b", "MIML"), "a bag, many labels"),
        el("div", routes),
        el("p.mv-node", el("b", "Ordinary"), "one instance, one label"),
    )


def _question(given: object, tag: str, yes: bool, unearned: bool = False) -> Markup:
    answer = el("b", "yes" if yes else "no", unearned and " ✗")
    return el(
        f"p.mv-question.{'mv-unearned' if unearned else ''}", el("span", given), el("span", f"{tag}?"), answer
    )


def _column(title: str, about: str, *rows: object) -> Markup:
    return el("div.mv-leg", el("h3", title), el("p.mv-about-leg", about), *rows)


def crossing_card(page: str, bridge: str) -> Markup:
    example = EXAMPLES[page]
    rows = [el("p", _marked(one), el("b", _numbers(one.instance))) for one in example.sections]
    start = _column(
        "1 example",
        f"Page {page} is a bag of {len(rows)} instances with {count(len(example.tags), 'tag')}.",
        el(
            f"div.mv-example.{_TINTS[page]}",
            el("h3", el("span.mv-badge", page), _tags(example.tags)),
            el("div", rows),
        ),
        el("p.mv-hint", "Numbers: ", _legend()),
    )
    return join(start, (_by_instances if bridge == "multi-instance" else _by_labels)(page))


def _by_instances(page: str) -> list[Markup]:
    example = EXAMPLES[page]
    bag = el("span.mv-whole-bag", [el("span", _numbers(one.instance)) for one in example.sections])
    bags = [el("div.mv-item", _question(bag, tag, tag in example.tags)) for tag in TAGS]
    rows = [
        el(
            "div.mv-item",
            [
                _question(_numbers(one.instance), tag, tag in example.tags, one.topic != tag in example.tags)
                for one in example.sections
            ],
        )
        for tag in TAGS
    ]
    return [
        _column(
            f"{len(TAGS)} bags, each yes or no", "Ask about one tag at a time, keeping the bag whole.", bags
        ),
        _column(
            f"{len(TAGS) * len(example.sections)} instances, each yes or no",
            "Open each bag. Every instance inherits its bag's answer.",
            rows,
        ),
    ]


def _by_labels(page: str) -> list[Markup]:
    example, names = EXAMPLES[page], list(EXAMPLES)
    vector, landmarks = embedding().vectors[names.index(page)], [names[at] for at in embedding().medoids]
    distances = [
        el("p.mv-question", el("span", f"distance to page {name}"), el("b", f"{value:.1f}"))
        for name, value in zip(landmarks, vector, strict=True)
    ]
    result = el("p.mv-question", el("b", _numbers(vector)), _tags(example.tags))
    return [
        _column(
            f"1 instance, {count(len(example.tags), 'tag')}",
            f"Describe the whole bag by how far it is from {len(landmarks)} landmark pages.",
            el("div.mv-item", distances),
            el("div.mv-item", result),
        ),
        _column(
            f"{len(TAGS)} instances, each yes or no",
            "Ask about one tag at a time, with the same numbers.",
            [el("div.mv-item", _question(_numbers(vector), tag, tag in example.tags)) for tag in TAGS],
        ),
    ]


def toll_card(page: str, bridge: str) -> Markup:
    if bridge == "multi-label":
        toll = "the sections are no longer visible, so nothing says which of them earned a tag."
    else:
        example = EXAMPLES[page]
        n_wrong = sum(one.topic != tag for one in example.sections for tag in example.tags)
        toll = (
            f"{n_wrong} instances (✗) are told “yes” for a tag that another section earned."
            if n_wrong
            else "none for this page, as all its sections are on one subject. Try page A."
        )
    return join(el("b", "The price: "), toll)
