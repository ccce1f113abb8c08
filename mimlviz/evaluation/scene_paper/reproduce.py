"""Rerun Zhou and Zhang's scene experiments from their files."""

from pathlib import Path

from mimlviz.bags.patches import patches
from mimlviz.core.arrays import dense
from mimlviz.core.errors import InputError, one_of
from mimlviz.core.progress import tracked
from mimlviz.core.stack import stacked
from mimlviz.data.sets.catalogue import BAGS_FILE, FOLDS_FILE, checked_folder
from mimlviz.data.sets.scene import read_scene, scene_folds
from mimlviz.evaluation.scene_paper.published import CLASSES
from mimlviz.evaluation.scene_paper.runs import run_all
from mimlviz.evaluation.scene_paper.tables import Reproduction, tabulate

N_BAGS = 2000
BAG_SHAPE = (9, 15)


def reproduce_scene(folder: Path | None, labels: str, scheduler: str | None = None) -> Reproduction:
    """With no folder, the fetched set. `labels` is "published" or "corrected"."""
    one_of("--labels", labels, ("published", "corrected"))
    folder = folder or checked_folder("scene")
    data, folds = read_scene(folder, corrected=labels == "corrected"), scene_folds(folder)
    shapes = {bag.shape for bag in data.bags}
    if (len(data), shapes, tuple(data.label_names)) != (N_BAGS, {BAG_SHAPE}, CLASSES):
        raise InputError(
            f"{folder / BAGS_FILE} is not the paper's data, which has {N_BAGS:,} bags of {BAG_SHAPE[0]} "
            f"instances and {BAG_SHAPE[1]} features, labelled {', '.join(CLASSES)}."
        )
    if (n_in_folds := sum(map(len, folds))) != N_BAGS:
        raise InputError(f"{folder / FOLDS_FILE} has folds for {n_in_folds:,} bags, not {N_BAGS:,}.")
    truth = data.labels.astype(bool)
    better = (
        stacked([patches(each) for each in tracked("Making patches", data.pictures)])
        if data.pictures
        else None
    )
    return tabulate(run_all(stacked(map(dense, data.bags)), truth, folds, scheduler, better), truth, labels)
