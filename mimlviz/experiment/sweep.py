"""Trying every value of one setting, or every pair of two."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from mimlviz.evaluate.outcome import Outcome
from mimlviz.experiment.study import Study
from mimlviz.pipeline import fit_key
from mimlviz.settings import Settings
from mimlviz.work import part_of

Cell = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Sweep:
    """A cell holds a place along each axis. All other settings are those of `base`."""

    base: Settings
    axes: Mapping[str, Sequence[Any]]
    outcomes: Mapping[Cell, Outcome] = field(default_factory=dict)

    @property
    def cells(self) -> list[Cell]:
        """In an order that changes the pipeline's earlier, costlier stage least often."""
        cells = product(*(range(len(values)) for values in self.axes.values()))
        stages = [list(self.base).index(name) for name in self.axes]
        return sorted(cells, key=lambda cell: [at for _, at in sorted(zip(stages, cell, strict=True))])

    def changes(self, cell: Cell) -> dict[str, Any]:
        return {name: values[at] for (name, values), at in zip(self.axes.items(), cell, strict=True)}

    def cell_of(self, settings: Settings) -> Cell | None:
        return next(
            (cell for cell in self.cells if same_trial(self.base | self.changes(cell), settings)), None
        )

    def holds_for(self, settings: Settings) -> bool:
        """Whether these settings differ from the base only along the axes."""
        return same_trial(self.base | {name: settings[name] for name in self.axes}, settings)


def same_trial(first: Settings, second: Settings) -> bool:
    return (fit_key(first), first.min_tag_pages) == (fit_key(second), second.min_tag_pages)


def run_sweep(study: Study, sweep: Sweep) -> Iterator[Sweep]:
    """Yield the sweep again each time a cell is filled."""
    cells = sweep.cells
    for at, cell in enumerate(cells):
        with part_of(f"Trial {at + 1} of {len(cells)}", at, len(cells)):
            outcome = study.outcome(sweep.base | sweep.changes(cell))
        sweep = replace(sweep, outcomes={**sweep.outcomes, cell: outcome})
        yield sweep
