"""The held-out pages that are worth opening: one that teaches, and those that go worst."""

import numpy as np

from mimlviz.core.records import Page
from mimlviz.evaluation.outcome import Outcome
from mimlviz.pipeline import Model
from mimlviz.study.study import Study

_N_READ = 12


def teaching_page(study: Study, model: Model, outcome: Outcome) -> int:
    """The validation page on which most true tags, up to three, are each earned by a section of their own.

    It is sought among twelve whose top tag is true and above 0: first those with a second such tag, and then
    in the order of `Study.showcases`.
    """
    right, order = outcome.truth & (outcome.scores > 0), study.showcases(len(study.pages))
    leads = right[np.arange(len(right)), outcome.scores.argmax(axis=1)]
    n_right = dict(zip(outcome.rows[leads].tolist(), right[leads].sum(axis=1).tolist(), strict=True))
    rows = (
        sorted(filter(n_right.__contains__, order), key=lambda row: n_right[row] < 2)[:_N_READ] or order[:1]
    )
    best, most = rows[0], 1
    for row in rows if study.kind.text else ():
        page = study.pages[row]
        if min(len(page.tags), 3) > most and (n := _n_earned(model, page)) > most:
            best, most = row, n
    return best


def _n_earned(model: Model, page: Page) -> int:
    located = model.locate(model.read([page]), "sections")
    earned = {located.tags[row.argmax()] for row in located.strengths if row.max() > 0}
    return len(earned & set(page.tags))


def worst_pages(outcome: Outcome) -> dict[int, str]:
    """The rows on which a false tag outranks a true one, each with that true tag.

    First come those whose top tag is false, by its lead. With one tag, they are those on the wrong side of 0.
    """
    truth, scores = outcome.truth, outcome.scores
    if len(outcome.tags) == 1:
        truth, scores = np.hstack([truth, ~truth]), np.hstack([scores, np.zeros_like(scores)])
    best_false = np.where(truth, -np.inf, scores).max(axis=1)
    best_true = np.where(truth, scores, -np.inf).max(axis=1)
    true = np.where(truth, scores, np.inf)
    return {
        int(outcome.rows[at]): outcome.tags[min(int(true[at].argmin()), len(outcome.tags) - 1)]
        for at in np.argsort(best_true - best_false, kind="stable")
        if best_false[at] >= true[at].min()
    }
