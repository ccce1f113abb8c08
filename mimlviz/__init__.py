"""See, and change, why a page gets its tags. The names in `__all__` are the whole public interface."""

from mimlviz.bags.tiling import TextTiling
from mimlviz.bags.vectorizer import BagVectorizer
from mimlviz.data import load
from mimlviz.errors import InputError
from mimlviz.learn.hausdorff import hausdorff_distances
from mimlviz.learn.mimlsvm import MIMLSVM
from mimlviz.metrics import score
from mimlviz.records import Corpus, Page
from mimlviz.tagger import Tagger

__all__ = [
    "MIMLSVM",
    "BagVectorizer",
    "Corpus",
    "InputError",
    "Page",
    "Tagger",
    "TextTiling",
    "hausdorff_distances",
    "load",
    "score",
]
