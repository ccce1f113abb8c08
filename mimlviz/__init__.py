"""See, and change, why a page gets its tags. The names in `__all__` are the whole public interface."""

from mimlviz.bags.tiling import TextTiling
from mimlviz.bags.vectorizer import BagVectorizer
from mimlviz.data import load
from mimlviz.errors import InputError
from mimlviz.learn.binary_relevance import BinaryRelevance
from mimlviz.learn.hausdorff import hausdorff_distances
from mimlviz.learn.label_powerset import LabelPowerset
from mimlviz.learn.mimlsvm import MIMLSVM
from mimlviz.learn.mlknn import MLkNN
from mimlviz.learn.section_svm import SectionSVM
from mimlviz.metrics import score
from mimlviz.records import Corpus, Page
from mimlviz.tagger import Tagger

__all__ = [
    "MIMLSVM",
    "BagVectorizer",
    "BinaryRelevance",
    "Corpus",
    "InputError",
    "LabelPowerset",
    "MLkNN",
    "Page",
    "SectionSVM",
    "Tagger",
    "TextTiling",
    "hausdorff_distances",
    "load",
    "score",
]
