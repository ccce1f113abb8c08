"""How often suggestions were right on training pages that were scored as if they were new."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from mimlviz.core.arrays import Bools, Floats
from mimlviz.storage.model_zip import Stored

_PLACES = 20
_LEAST_SUGGESTIONS = 10  # fewer say too little


@dataclass(frozen=True, eq=False)
class LeftOut:
    """The log-odds of each page's best tags, best first, and which of those tags it has."""

    scores: Floats
    hits: Bools

    @classmethod
    def of(cls, scores: Floats, labels: Bools) -> "LeftOut":
        places = min(_PLACES, labels.shape[1])
        best = np.array([np.argsort(-row)[:places].copy() for row in scores], dtype=int).reshape(-1, places)
        return cls(np.take_along_axis(scores, best, 1), np.take_along_axis(labels, best, 1))

    def precision(self, min_probability: float, top: int) -> float | None:
        hits = self.hits[:, :top][expit(self.scores[:, :top]) >= min_probability]
        return float(hits.mean()) if len(hits) >= _LEAST_SUGGESTIONS else None

    def saved(self) -> dict[str, Any]:
        return {"left_out_scores": self.scores, "left_out_hits": self.hits}

    @classmethod
    def restored(cls, stored: Stored) -> "LeftOut":
        axes = "left-out pages", "places"
        return cls(stored.floats("left_out_scores", *axes), stored.bools("left_out_hits", *axes))
