"""How well the learners do on bags: python benchmarks/bags.py DATA, which holds scene/ and miml/."""

import sys
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, RepeatedStratifiedKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline

import mimlviz
from mimlviz import MIMLSVM, BagScaler, SectionSVM
from mimlviz.data.sets.digits import digit_pictures, shuffled_digits

AS_THEY_COME = [
    *(SectionSVM(), MIMLSVM(), mimlviz.MIMLBoost(), mimlviz.DiverseDensity(), mimlviz.EMDD()),
    *(mimlviz.BinaryRelevance(), mimlviz.LabelPowerset(), mimlviz.MLkNN()),
]


def gaussian(bags):
    return SectionSVM(kernel="rbf", gamma=1 / bags[0].shape[1], C=8)


def scenes(data: Path) -> None:
    scene = mimlviz.load(data / "scene").corrected
    start = time.process_time()
    patches = [mimlviz.patches(picture) for picture in scene.pictures]
    print(f"Reading {len(patches):,} pictures into patches: {time.process_time() - start:.1f} CPU seconds")
    for name, bags in {"SBN": scene.bags, "patches": patches}.items():
        model, folds = make_pipeline(BagScaler(), gaussian(bags)), KFold(3, shuffle=True, random_state=0)
        print(f"{name}: {cross_val_score(model, bags, scene.labels, cv=folds).mean():.3f}")


def musk(data: Path) -> None:
    musk1 = mimlviz.load(data / "miml" / "musk1.csv")
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=0)
    mended = MIMLSVM(n_medoids=0.5, distance="average", condition=True, gamma=0.5, C=4)
    for learner in [gaussian(musk1.bags), mended, *AS_THEY_COME]:
        model = make_pipeline(BagScaler(), learner)
        found = cross_validate(
            model, musk1.bags, musk1.labels[:, 0], cv=folds, scoring=["accuracy", "roc_auc"]
        )
        accuracy, auc = found["test_accuracy"].reshape(5, 10).mean(axis=1), found["test_roc_auc"].mean()
        print(f"Musk1, {learner}: {accuracy.mean():.3f} ± {accuracy.std(ddof=1):.3f}, AUC {auc:.3f}")


def birds(data: Path) -> None:
    songs, folds = mimlviz.load(data / "miml" / "miml_birds.arff"), KFold(5, shuffle=True, random_state=0)
    for name, model in {"raw": SectionSVM(), "scaled": make_pipeline(BagScaler(), SectionSVM())}.items():
        print(f"Birds, {name}: {cross_val_score(model, songs.bags, songs.labels, cv=folds).mean():.3f}")


def digits() -> None:
    fives, own = digit_pictures(np.full(359, 5)), np.eye(10)[shuffled_digits()[1][1250:1795]]
    for learner in [SectionSVM(kernel="rbf"), *AS_THEY_COME]:
        scores = learner.fit(fives.bags[:250], fives.labels[:250]).instance_decision_function(
            fives.bags[250:]
        )
        print(f"The digit behind each label, {learner}: AUC {roc_auc_score(own, np.vstack(scores)):.3f}")


if __name__ == "__main__":
    for part in (scenes, musk, birds):
        part(Path(sys.argv[1]))
    digits()
