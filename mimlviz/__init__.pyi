from . import lessons as lessons
from .bags.patches import patches as patches
from .bags.sbn import sbn as sbn
from .bags.tiling import TextTiling as TextTiling
from .bags.vectorizer import BagVectorizer as BagVectorizer
from .core.bagset import BagSet as BagSet
from .core.errors import InputError as InputError
from .core.metrics import score as score
from .core.records import Corpus as Corpus
from .core.records import Page as Page
from .data import load as load
from .evaluation.evaluate import evaluate as evaluate
from .learn.adaboost_mh import AdaBoostMH as AdaBoostMH
from .learn.binary_relevance import BinaryRelevance as BinaryRelevance
from .learn.diverse_density import DiverseDensity as DiverseDensity
from .learn.emdd import EMDD as EMDD
from .learn.hausdorff import hausdorff_distances as hausdorff_distances
from .learn.label_powerset import LabelPowerset as LabelPowerset
from .learn.mimlboost import MIMLBoost as MIMLBoost
from .learn.mimlsvm import MIMLSVM as MIMLSVM
from .learn.mlknn import MLkNN as MLkNN
from .learn.mlsvm import MLSVM as MLSVM
from .learn.scaler import BagScaler as BagScaler
from .learn.section_svm import SectionSVM as SectionSVM
from .tagger import Tagger as Tagger
from .views.app.view import explore as explore

__version__: str
