"""Trying every value of one setting, or every pair of two."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

from mimlviz.bags.instances import without_pictures
from mimlviz.core.kinds import Kind
from mimlviz.core.plugins import part_key
from mimlviz.core.progress import tracked
from mimlviz.core.records import Corpus, Page
from mimlviz.core.settings import Settings
from mimlviz.evaluation.comparison import difference
from mimlviz.evaluation.outcome import Outcome
from mimlviz.evaluation.runners.choice import InTurn, Runner
from mimlviz.evaluation.runners.trials import Trials
from mimlviz.study.study import Study, same_trial

Cell = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Sweep:
    """A cell holds a place along each axis. All other settings are those of `base`."""

    base: Settings
    axes: Mapping[str, Sequence[Any]]
    outcomes: Mapping[Cell, Outcome] = field(default_factory=dict)

    @property
    def cells(self) -> list[Cell]:
        """Outwards from the base's, changing the pipeline's earlier, costlier stage least often."""
        cells = product(*(range(len(values)) for values in self.axes.values()))
        stages = [list(self.base).index(name) for name in self.axes]
        middle = self.cell_of(self.base) or [0] * len(stages)

        def turn(cell: Cell) -> list[tuple[int, int, int]]:
            return sorted((s, abs(at - own), at) for s, at, own in zip(stages, cell, middle, strict=True))

        return sorted(cells, key=turn)

    def changes(self, cell: Cell) -> dict[str, Any]:
        return {name: values[at] for (name, values), at in zip(self.axes.items(), cell, strict=True)}

    def filled(self, cell: Cell, outcome: Outcome) -> "Sweep":
        """With one more outcome. They stay in the order of the cells, in whatever order they arrive."""
        outcomes = {**self.outcomes, cell: outcome}
        return replace(self, outcomes={cell: outcomes[cell] for cell in self.cells if cell in outcomes})

    @property
    def best(self) -> Cell | None:
        return max(self.outcomes, key=lambda cell: _quality(self.outcomes[cell]), default=None)

    def ties(self) -> list[Cell]:
        """The cells whose paired difference from the best is within noise."""
        if (best := self.best) is None:
            return []
        others = tracked("Comparing with the best", [cell for cell in self.outcomes if cell != best])
        return [cell for cell in others if not difference(self.outcomes[cell], self.outcomes[best]).sign]

    def cell_of(self, settings: Settings) -> Cell | None:
        """None if these settings differ from the base off the axes, or lie between the cells."""
        keys = [[part_key(value) for value in values] for values in self.axes.values()]
        now = [part_key(settings.resolved()[name]) for name in self.axes]
        cell = tuple(along.index(key) if key in along else 0 for along, key in zip(keys, now, strict=True))
        return cell if same_trial(self.base | self.changes(cell), settings) else None


def _quality(outcome: Outcome) -> float:
    return outcome.mean(outcome.main)


def run_sweep(study: Study, sweep: Sweep, runner: Runner) -> Generator[Sweep, None, None]:
    """Yield the sweep again each time a cell is filled. Closing the generator abandons the other trials."""
    settings = {cell: sweep.base | sweep.changes(cell) for cell in sweep.cells}
    if not isinstance(runner, InTurn):  # a worker cannot know what this study has seen
        for cell in filter(lambda cell: study.knows(settings[cell]), sweep.cells):
            yield (sweep := sweep.filled(cell, study.outcome(settings[cell])))
    if not (cells := [cell for cell in settings if cell not in sweep.outcomes]):
        return
    trials = Trials(
        [partial(_trial, settings[cell]) for cell in cells],
        [f"Trial {at + 1} of {len(cells)}" for at in range(len(cells))],
        study,
        partial(_study_of, without_pictures(study.pages, [*settings.values()]), study.kind),
    )
    with closing(runner.run(trials)) as results:
        for at, outcome in results:
            outcome = replace(outcome, settings=settings[cells[at]])
            study.remember(outcome)
            yield (sweep := sweep.filled(cells[at], outcome))


def _trial(settings: Settings, study: Study) -> Outcome:
    # A user's part must not travel back: unpickling a notebook's class would overwrite its methods.
    return replace(study.outcome(settings), settings=Settings())


def _study_of(pages: Sequence[Page], kind: Kind) -> Study:
    study = Study(Corpus(pages))
    study.kind = kind
    return study
