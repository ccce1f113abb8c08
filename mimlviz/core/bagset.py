"""Labelled bags of numbers, for data that is not text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import compress
from typing import Any

from PIL.Image import Image
from scipy import sparse

from mimlviz.core.arrays import Bag, Ints
from mimlviz.core.display import html_table, shortened
from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.kinds import Kind, count
from mimlviz.core.metrics import label_matrix, one_label, two_classes
from mimlviz.core.stack import stacked


@dataclass(frozen=True, eq=False)
class BagSet:
    """Bags and their labels, as the learners take them: `MIMLSVM().fit(data.bags, data.labels)`.

    A bag is a 2-D array, dense or sparse, with one instance a row. `labels` is a 0/1 matrix with a row per
    bag and a column per label; or one of two classes for each bag, which becomes one column for the second.
    Both are copied. Labels with no names are called by their column, from 0. `ids` names the bags, by default
    by their position from 1. `skipped` lists what a file held that did not become a bag. Bags that `sbn` or
    `patches` made have `pictures`, one each, read when they are asked for.

    >>> BagSet([[[0, 1], [2, 3]], [[4, 5]]], [[1, 0], [1, 1]], label_names=["sea", "sunset"])
    <BagSet 'bags': 2 bags, 3 instances of 2 features, 2 labels>
    """

    bags: Sequence[Bag]
    labels: Ints
    _: KW_ONLY
    label_names: Sequence[str] = ()
    ids: Sequence[str] = ()
    pictures: Sequence[Image] | None = None
    skipped: Sequence[Skipped] = ()
    name: str = "bags"
    note: str = ""
    kind: Kind | None = None  # for the views: what the bags are of, where their maker knows
    corrected: "BagSet | None" = (
        None  # the same bags under the right labels, where some are known to be wrong
    )

    def __post_init__(self) -> None:
        ids = _strings(self.ids, "ids must be a list of names, in the order of the bags.")
        stack = stacked(self.bags, ids=ids)
        if ids and not len(ids) == len(set(ids)) == len(stack):
            raise InputError(f"ids must hold {len(stack)} different names, one for each bag.")
        if self.pictures is not None and not (
            isinstance(self.pictures, Sequence) and len(self.pictures) == len(stack)
        ):
            raise InputError(f"pictures must be a list of {len(stack)} pictures, one for each bag.")
        classes = two_classes(self.labels)
        given = self.labels if classes is None else one_label(self.labels, classes)
        labels = label_matrix(given, "labels").astype(int)
        if len(labels) != len(stack):
            raise InputError(f"There are {len(stack)} bags but labels has {len(labels)} rows.")
        labels.setflags(write=False)
        if not sparse.issparse(stack.instances):
            stack.instances.setflags(write=False)
        object.__setattr__(self, "bags", tuple(stack))
        object.__setattr__(self, "labels", labels)
        object.__setattr__(self, "label_names", _checked_names(self.label_names, labels.shape[1], classes))
        object.__setattr__(self, "ids", ids or tuple(str(at + 1) for at in range(len(stack))))
        object.__setattr__(self, "skipped", tuple(self.skipped))

    def __len__(self) -> int:
        return len(self.bags)

    def __repr__(self) -> str:
        instances = (
            f"{sum(bag.shape[0] for bag in self.bags):,} instances of {self.bags[0].shape[1]:,} features"
        )
        counts = f"{len(self):,} bags, {instances}, {count(len(self.label_names), 'label')}"
        if self.skipped:
            counts += f", {len(self.skipped):,} skipped"
        return f"<BagSet {self.name!r}: {counts}{'; ' + self.note if self.note else ''}>"

    def _repr_html_(self) -> str:
        named = [", ".join(compress(self.label_names, row)) for row in self.labels[:5]]
        rows = [
            (shortened(name), bag.shape[0], shortened(labels))
            for name, bag, labels in zip(self.ids, self.bags, named, strict=False)
        ]
        counts = Counter(dict(zip(self.label_names, self.labels.sum(axis=0), strict=True))).most_common(8)
        used = ", ".join(f"{shortened(name)} ({n:,})" for name, n in counts)
        return html_table(
            f"{repr(self)[1:-1]}. Most used: {used}. The first bags:", ["id", "instances", "labels"], rows
        )


def _strings(given: Any, refusal: str) -> tuple[str, ...]:
    if isinstance(given, str | bytes | set | frozenset) or not isinstance(given, Iterable | None):
        raise InputError(refusal)
    return tuple(map(str, () if given is None else given))


def _checked_names(given: Any, n_labels: int, classes: Any) -> tuple[str, ...]:
    names = _strings(given, "label_names must be a list of names, in the order of the columns of labels.")
    names = names or tuple(map(str, range(n_labels) if classes is None else classes[1:]))
    if len(names) != n_labels or len(set(names)) != n_labels:
        raise InputError(f"label_names must hold {n_labels} different names, one for each column of labels.")
    return names
