"""See, and change, why a page gets its tags. The names in `__all__` are the whole public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mimlviz.bags.sbn import sbn
from mimlviz.bags.tiling import TextTiling
from mimlviz.bags.vectorizer import BagVectorizer
from mimlviz.core.bagset import BagSet
from mimlviz.core.errors import InputError
from mimlviz.core.metrics import score
from mimlviz.core.records import Corpus, Page
from mimlviz.data import load
from mimlviz.learn.adaboost_mh import AdaBoostMH
from mimlviz.learn.binary_relevance import BinaryRelevance
from mimlviz.learn.diverse_density import DiverseDensity
from mimlviz.learn.emdd import EMDD
from mimlviz.learn.hausdorff import hausdorff_distances
from mimlviz.learn.label_powerset import LabelPowerset
from mimlviz.learn.mimlboost import MIMLBoost
from mimlviz.learn.mimlsvm import MIMLSVM
from mimlviz.learn.mlknn import MLkNN
from mimlviz.learn.mlsvm import MLSVM
from mimlviz.learn.section_svm import SectionSVM
from mimlviz.tagger import Tagger

if TYPE_CHECKING:
    from mimlviz import lessons
    from mimlviz.views.app.view import explore

__all__ = [
    "EMDD",
    "MIMLSVM",
    "MLSVM",
    "AdaBoostMH",
    "BagSet",
    "BagVectorizer",
    "BinaryRelevance",
    "Corpus",
    "DiverseDensity",
    "InputError",
    "LabelPowerset",
    "MIMLBoost",
    "MLkNN",
    "Page",
    "SectionSVM",
    "Tagger",
    "TextTiling",
    "explore",
    "hausdorff_distances",
    "lessons",
    "load",
    "sbn",
    "score",
]


def __getattr__(name: str) -> Any:
    # The widget libraries load only for those who ask for a view.
    if name == "explore":
        from mimlviz.views.app.view import explore

        return explore
    if name == "lessons":
        return import_module("mimlviz.lessons")
    raise AttributeError(f"module 'mimlviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
