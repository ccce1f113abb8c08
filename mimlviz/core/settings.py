"""The one flat set of settings, and each method's defaults for it."""

import json
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from mimlviz.core.errors import (
    InputError,
    finite_number,
    one_of,
    positive_number,
    share_or_count,
    whole_number,
)
from mimlviz.core.plugins import part_key

SEGMENTERS = ("texttiling", "headings", "blocks", "whole", "optimal")
DEPTHS = ("neighbours", "peaks")
DISTANCES = ("max", "average", "min")

CUTTING = ("language", "segmenter", "window", "depth", "cutoff")
BY_METHOD = ("n_terms", "n_medoids", "distance", "gamma", "C")


@dataclass(frozen=True)
class Recipe:
    """How a method reads pages. Of the settings in BY_METHOD it uses those that it has a default for."""

    summary: str
    defaults: Mapping[str, Any] = field(default_factory=dict)
    cuts: bool = True  # whether it learns from sections rather than whole pages
    log_tf: bool = True
    titles: bool = False  # whether titles count towards the vocabulary
    seeded: bool = False
    conditioned: bool = False  # whether MIMLSVM centres and scales its distances
    standardised: bool = False  # whether the features of bags get equal variances, not a range of 0 to 1


RECIPES = {
    "section-svm": Recipe(
        "a linear SVM on weighted sections and the title, with the tag's name, as probabilities",
        {"n_terms": "all", "C": 1.0},
        titles=True,
    ),
    "mimlsvm": Recipe(
        "MIMLSVM with every term, the average distance and conditioned inputs",
        {"n_terms": "all", "n_medoids": 0.2, "distance": "average", "gamma": 0.5, "C": 2.0},
        seeded=True,
        conditioned=True,
    ),
    "mimlsvm-paper": Recipe(
        "MIMLSVM as Shen et al. describe it",
        {"n_terms": 300, "n_medoids": 0.2, "distance": "max", "gamma": 0.2, "C": 1.0},
        log_tf=False,
        seeded=True,
    ),
    "mimlboost": Recipe("MIMLBoost: every section votes on every tag", {"n_terms": 3000}),
    "page-svm": Recipe(
        "a linear SVM per tag on the whole page", {"n_terms": "all", "C": 1.0}, cuts=False, titles=True
    ),
    "binary-relevance": Recipe(
        "naive Bayes per tag on the whole page", {"n_terms": 300}, cuts=False, log_tf=False
    ),
    "label-powerset": Recipe(
        "naive Bayes with a class for each set of tags", {"n_terms": 300}, cuts=False, log_tf=False
    ),
    "ml-knn": Recipe("the tags of the ten nearest pages", {"n_terms": 300}, cuts=False, log_tf=False),
    "popular": Recipe("the most used tags, whatever the page says", cuts=False),
}
OWN_ESTIMATOR = Recipe("your own estimator", {"n_terms": "all"})

BAG_RECIPES = {
    "section-svm": Recipe(
        "an SVM on the mean Gaussian kernel of two bags' instances",
        {"gamma": 1.0, "C": 4.0},
        standardised=True,
    ),
    "mimlsvm": Recipe(
        "MIMLSVM as Zhou and Zhang describe it",
        {"n_medoids": 0.2, "distance": "max", "gamma": 0.2, "C": 1.0},
        seeded=True,
    ),
    "mimlboost": Recipe("MIMLBoost: every instance votes on every class"),
    "mlsvm": Recipe(
        "an SVM per class on the instances joined end to end", {"gamma": 2.0, "C": 1.0}, cuts=False
    ),
    "adaboost-mh": Recipe("boosted stumps on the instances joined end to end", cuts=False),
    "binary-relevance": Recipe("naive Bayes per class on the pooled instances", cuts=False),
    "label-powerset": Recipe("naive Bayes on the pooled instances, for each set of classes", cuts=False),
    "ml-knn": Recipe("the classes of the ten bags with the nearest mean", cuts=False),
    "popular": Recipe("the commonest classes, whatever the bag holds", cuts=False),
}
JOINING = ("mlsvm", "adaboost-mh")  # these need bags of one size


@dataclass(frozen=True)
class Kind:
    """A kind of data: the methods that suit it, and what its pages, sections and tags are called."""

    recipes: Mapping[str, Recipe] = field(repr=False)
    page: str = "page"
    section: str = "section"
    tag: str = "tag"

    @property
    def text(self) -> bool:
        return self.page == "page"

    @property
    def pictured(self) -> bool:
        return self.page == "picture"

    @property
    def view(self) -> str:
        """The view that shows one page."""
        return "Explore" if self.text else "Scenes"

    def say(self, words: str) -> str:
        """Put our own words, never a user's, from the terms of text into those of this data.

        >>> Kind({}, "bag", "instance", "class").say("Tags of 3 tagged pages; a section; section-svm")
        'Classes of 3 labelled bags; an instance; section-svm'
        """

        def swap(found: re.Match[str]) -> str:
            noun: str = getattr(self, found[1].lower())
            plural = noun + ("es" if noun.endswith(("ch", "s")) else "s")
            word = {"": noun, "s": plural, "ged": "labelled"}[found[2]]
            return word.capitalize() if found[1].istitle() else word

        if self.text:
            return words
        swapped = re.sub(r"(?<![\w-])([Pp]age|[Ss]ection|[Tt]ag)(s|ged|)(?![\w-])", swap, words)
        return swapped.replace(" a instance", " an instance")


TEXT = Kind(RECIPES)


def check_language(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch("[a-z]{2,3}", value):
        raise InputError(f"language must be a code such as en, de or zh, not {value!r}.")
    return value


def _check_method(value: object, recipes: Mapping[str, Recipe] = RECIPES) -> object:
    if isinstance(value, type) or not hasattr(value, "fit"):
        return one_of("method", value, recipes)
    if not hasattr(value, "decision_function") and not hasattr(value, "predict_proba"):
        raise InputError("An estimator given as method needs decision_function or predict_proba.")
    return value


_CHECKS: dict[str, Callable[[Any], object]] = {
    "method": _check_method,
    "language": check_language,
    "segmenter": lambda value: value if callable(value) else one_of("segmenter", value, SEGMENTERS),
    "window": lambda value: whole_number("window", value, 1, 100),
    "depth": lambda value: one_of("depth", value, DEPTHS),
    "cutoff": lambda value: finite_number("cutoff", value),
    "n_terms": lambda value: value if value == "all" else whole_number('n_terms, unless "all",', value, 1),
    "n_medoids": lambda value: share_or_count("n_medoids", value),
    "distance": lambda value: value if callable(value) else one_of("distance", value, DISTANCES),
    "gamma": lambda value: positive_number("gamma", value),
    "C": lambda value: positive_number("C", value),
    "min_tag_pages": lambda value: whole_number("min_tag_pages", value, 1),
    "random_state": lambda value: whole_number("random_state", value, 0),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Settings(Mapping[str, Any]):
    """Checked, frozen settings, readable as attributes or as a mapping. None is the method's default."""

    method: Any = "mimlsvm"
    language: str = "en"
    segmenter: Any = "texttiling"
    window: int = 3
    depth: str = "neighbours"
    cutoff: float = -1.0
    n_terms: Any = None
    n_medoids: Any = None
    distance: Any = None
    gamma: Any = None
    C: Any = None
    min_tag_pages: int | None = None
    random_state: int = 0
    kind: Kind = field(default=TEXT, repr=False)  # the data decides it, so it is no setting

    def __post_init__(self) -> None:
        checks = _CHECKS | {"method": lambda value: _check_method(value, self.kind.recipes)}
        for spec in fields(self):
            if check := checks.get(spec.name):
                value = getattr(self, spec.name)
                object.__setattr__(self, spec.name, spec.default if value is None else check(value))

    def __getitem__(self, name: str) -> Any:
        if name not in _CHECKS:
            raise KeyError(name)
        return getattr(self, name)

    def __iter__(self) -> Iterator[str]:
        return iter(_CHECKS)

    def __len__(self) -> int:
        return len(_CHECKS)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping) or set(other) != set(self):
            return False
        try:
            return self.key(*self) == Settings(kind=self.kind, **other).key(*self)
        except InputError:
            return False

    def __or__(self, changes: Mapping[str, Any]) -> "Settings":
        for name in changes:
            if name not in _CHECKS:
                close = get_close_matches(str(name), _CHECKS, 1)
                hint = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(_CHECKS)}."
                raise InputError(f"There is no setting {name!r}. {hint}")
        return replace(self, **changes)

    @property
    def recipe(self) -> Recipe:
        return self.kind.recipes[self.method] if isinstance(self.method, str) else OWN_ESTIMATOR

    def uses(self, name: str) -> bool:
        """Whether a setting has any effect under this method and segmenter."""
        if not self.kind.text and name in (*CUTTING, "n_terms"):
            return False
        if name in BY_METHOD:
            return name in self.recipe.defaults
        tiling = self.recipe.cuts and self.segmenter == "texttiling"
        return {
            "segmenter": self.recipe.cuts,
            "window": tiling or (self.recipe.cuts and self.segmenter == "blocks"),
            "depth": tiling,
            "cutoff": tiling,
            "random_state": self.recipe.seeded,
        }.get(name, True)

    def resolved(self) -> "Settings":
        """What a fit runs on: the method's defaults filled in, and ignored settings reset."""
        ignored = {name: None for name in self if not self.uses(name)}
        defaults = {name: value for name, value in self.recipe.defaults.items() if self[name] is None}
        return self | (defaults | ignored | ({} if self.recipe.cuts else {"segmenter": "whole"}))

    def with_method(self, method: object) -> "Settings":
        """Another method with its own defaults, on the same cuts."""
        return self | (dict.fromkeys(BY_METHOD) | {"method": method})

    def reset(self) -> "Settings":
        """The same method, with every other setting at its default."""
        return Settings(kind=self.kind, method=self.method)

    def key(self, *names: str) -> Hashable:
        return part_key([self[name] for name in names])


def read_settings(path: Path) -> dict[str, Any]:
    """Read and check a JSON file of settings, keeping only those that it names."""
    try:
        given = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the settings file {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"The settings file {path} is not JSON: {error}.") from error
    if not isinstance(given, dict):
        raise InputError(f'The settings file {path} must hold one object, such as {{"window": 4}}.')
    checked = Settings(kind=Kind({**BAG_RECIPES, **RECIPES})) | given  # the data is not known yet
    return {name: checked[name] for name, value in given.items() if value is not None}
