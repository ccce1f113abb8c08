"""Naive Bayes on pooled bags, for classes that may overlap."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import sparse

from mimlviz.core.arrays import Bag, Bools, Floats, dense
from mimlviz.core.stack import Stack


def _log_priors(members: Bools) -> Floats:
    # Half an example keeps a class with no members finite.
    return np.asarray(np.log(np.maximum(members.sum(axis=0), 0.5) / len(members)))


def _totals(vectors: Bag, members: Bools) -> Floats:
    """A column per class: the sum of its members' vectors."""
    return dense(sparse.csr_array(members.T, dtype=float) @ vectors).T


@dataclass(frozen=True, eq=False)
class Multinomial:
    """For counts of terms, with Laplace smoothing. A bag is the sum of its instances."""

    log_priors: Floats
    log_shares: Floats  # a row per term and a column per class

    @classmethod
    def fit(cls, bags: Stack, members: Bools) -> "Multinomial":
        totals = _totals(bags.sums(), members) + 1
        return cls(_log_priors(members), np.log(totals / totals.sum(axis=0)))

    def log_joint(self, bags: Stack) -> Floats:
        return np.asarray(bags.sums() @ self.log_shares + self.log_priors)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """For measurements. A bag is the mean of its instances."""

    log_priors: Floats
    centre: Floats  # taken off first, as squares lose digits far from the origin
    means: Floats  # a row per feature and a column per class
    variances: Floats

    @classmethod
    def fit(cls, bags: Stack, members: Bools) -> "Gaussian":
        vectors = dense(bags.means())
        centre, sizes = vectors.mean(axis=0), members.sum(axis=0)
        vectors = vectors - centre
        means = _totals(vectors, members) / np.maximum(sizes, 1)
        scatter = np.maximum(_totals(vectors**2, members) - sizes * means**2, 0)
        # Each class gets one more example's worth of the overall variance: a class of one has none.
        overall = np.where(np.ptp(vectors, axis=0) > 1e-12 * np.abs(centre), vectors.var(axis=0), 0)[:, None]
        variances = np.where(overall > 1e-200, (scatter + overall) / (sizes + 1), 1)
        return cls(_log_priors(members), centre, means, variances)

    def log_joint(self, bags: Stack) -> Floats:
        vectors = dense(bags.means()) - self.centre
        fixed = (self.means**2 / self.variances + np.log(2 * np.pi * self.variances)).sum(axis=0)
        varying = vectors**2 @ (1 / self.variances) - 2 * vectors @ (self.means / self.variances)
        return np.asarray(self.log_priors - (fixed + varying) / 2)


NaiveBayes: TypeAlias = Multinomial | Gaussian


def fit_naive_bayes(bags: Stack, members: Bools) -> NaiveBayes:
    """Multinomial if the features look like terms (none negative, half or more 0), else Gaussian."""
    values = bags.instances
    terms = values.min() >= 0 and 2 * (values > 0).sum() <= values.shape[0] * values.shape[1]
    return Multinomial.fit(bags, members) if terms else Gaussian.fit(bags, members)
