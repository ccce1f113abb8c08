"""A bag as one vector, for the learners that know nothing of instances."""

import numpy as np

from mimlviz.core.arrays import Bag, compact
from mimlviz.core.errors import InputError
from mimlviz.core.stack import Stack


def joined(bags: Stack, size: int) -> Bag:
    """A row per bag: its `size` instances end to end."""
    if len(odd := np.flatnonzero(bags.sizes != size)):
        raise InputError(
            f"This learner joins each bag's instances into one vector, so all bags must be of one size. "
            f"Bag {odd[0]} has size {bags.sizes[odd[0]]} where {size} is expected."
        )
    rows = bags.instances.reshape(len(bags), size * bags.width)
    return rows if isinstance(rows, np.ndarray) else compact(rows.tocsr())
