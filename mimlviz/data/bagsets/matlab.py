"""MATLAB files in the layout of Zhou and Zhang: a cell array of bags and a matrix of targets."""

import io
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from mimlviz.core.arrays import Bag, Bools, dense
from mimlviz.core.bagset import BagSet
from mimlviz.core.errors import InputError
from mimlviz.core.stack import stacked
from mimlviz.data.bagsets.mat_elements import is_sound
from mimlviz.data.files.reading import Contents, name_of, naming

_TARGETS = ("targets", "target", "labels")
_NAMES = ("class_name", "class_names", "label_names")


def read_matlab(path: Path, contents: Contents, _: object = None) -> BagSet:
    found = variables(path, contents.data)
    # The authors' sample files come already split.
    parts = [""] if "bags" in found else [part for part in ("train_", "test_") if f"{part}bags" in found]
    with naming(path):
        bags: list[Bag] = []
        labels: list[Bools] = []
        for part in parts or [""]:
            cells = _bags(_variable(found, [f"{part}bags"]))
            targets = _variable(found, [part + name for name in _TARGETS])
            labels.append(_labels(targets, len(cells), first=len(bags) + 1))
            bags += cells
        if len({matrix.shape[1] for matrix in labels}) > 1:
            raise InputError("The training and test targets have different numbers of labels.")
        ids = [str(at + 1) for at in range(len(bags))]
        # Judged against the commonest width, the odd bag is named even when it comes first.
        [(width, _)] = Counter(bag.shape[-1] for bag in bags).most_common(1)
        names = _names(next((found[name] for name in _NAMES if name in found), None), labels[0].shape[1])
        return BagSet(
            list(stacked(bags, width, ids)), np.vstack(labels), label_names=names, name=name_of(path)
        )


def variables(path: Path, data: bytes) -> dict[str, Any]:
    """The file's variables, by their names in lower case."""
    if data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{path} is in MATLAB's 7.3 format, which is not read. Save it again with -v7.")
    damaged = f"{path} is a damaged MATLAB file. Copy or save it again."
    try:
        if not is_sound(path, data):
            raise InputError(damaged)
        with warnings.catch_warnings(action="ignore"):
            found = loadmat(io.BytesIO(data))
    except InputError:
        raise
    except Exception as error:  # SciPy raises errors of a dozen kinds on a damaged file
        raise InputError(damaged) from error
    return {name.lower(): value for name, value in found.items() if not name.startswith("__")}


def _variable(found: dict[str, Any], names: list[str]) -> Any:
    for name in names:
        if name in found:
            return found[name]
    raise InputError(f"There is no variable {names[0]!r}. Its variables are: {', '.join(found) or 'none'}.")


def _bags(cells: Any) -> list[Bag]:
    if cells.dtype != object or cells.ndim != 2 or min(cells.shape) != 1:
        raise InputError("The bags must be one row or column of cells, each a matrix with an instance a row.")
    for at, bag in enumerate(cells.flat, 1):
        if not hasattr(bag, "dtype") or bag.dtype.kind not in "biuf":
            raise InputError(f"Bag '{at}' is not a matrix of real numbers.")
    return list(cells.flat)


def _labels(targets: Any, n_bags: int, first: int) -> Bools:
    if targets.dtype.kind not in "biuf" or targets.ndim != 2 or n_bags not in targets.shape:
        raise InputError(
            f"The targets must be a matrix of numbers with a column for each of the {n_bags:,} bags, "
            f"but have shape {targets.shape}."
        )
    # A square matrix is taken the authors' way, with a column per bag.
    matrix = dense(targets.T if targets.shape[1] == n_bags else targets)
    absent = -1 if (matrix == -1).sum() > (matrix == 0).sum() else 0
    for bag, label in np.argwhere(~np.isin(matrix, (1, absent)))[:1]:
        raise InputError(
            f"Bag '{first + bag}' has the target {matrix[bag, label]:g}. "
            "Targets must all be 1 or -1, or all be 1 or 0."
        )
    return np.asarray(matrix == 1)


def _names(given: Any, n_labels: int) -> list[str]:
    """From a cell array of strings or a padded matrix of characters."""
    if given is None:
        return []
    names = ["".join(map(str, np.ravel(name))).strip() for name in np.ravel(given)]
    if len(names) != n_labels or len(set(names)) != n_labels:
        raise InputError(f"class_name must hold {n_labels} different names, one for each label.")
    return names
