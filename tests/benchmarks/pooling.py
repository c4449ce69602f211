"""The smallest gain in pooled recall found with 80% power, beside the clustered normal test's"""

import math
from functools import partial

import numpy as np
from scipy import stats

import lib

from .power import Case, smallest_gain
from .timing import report

CLUSTERS, POSITIVES, RUNS = 5000, 0.3, 400
SIZES = {
    "1 to 5 examples a cluster": (lambda rng: rng.integers(1, 6, CLUSTERS), 5),
    "5% of clusters with 50 examples": (
        lambda rng: np.where(rng.random(CLUSTERS) < 0.05, 50, 1),
        50,
    ),
}


def draw_test_set(draw_sizes, most, exact, rng):
    """A model finds an example whose luck is below a threshold. Half the luck is the cluster's."""
    clusters = np.repeat(range(CLUSTERS), draw_sizes(rng))
    labels = rng.random(len(clusters)) < POSITIVES
    shared, own = rng.normal(size=(2, CLUSTERS))[:, clusters], rng.normal(size=(2, len(clusters)))
    old, other = (shared + own) / math.sqrt(2)
    new = (0.9 * old + math.sqrt(1 - 0.9**2) * other).astype(np.float32)
    found_by_old = old < stats.norm.ppf(0.7)

    def ask(shift, spent):
        found = new < stats.norm.ppf(0.7 + shift / 4)
        if exact:
            design = {"clusters": clusters, "pool_up_to": most, "already_spent": spent}
            holdout = lib.Holdout(labels, classes=[0, 1], ledger=":memory:", **design)
            return holdout.beats(found, found_by_old, metric=lib.Metric.recall(1))
        gains = np.bincount(clusters, labels * (1.0 * found - found_by_old))
        counted = np.bincount(clusters, labels)
        residuals = gains - counted * gains.sum() / counted.sum()
        return gains.sum() >= stats.norm.isf(0.025 * math.exp(-spent)) * np.linalg.norm(residuals)

    return ask


def run():
    for name, sizes in SIZES.items():
        for level in 0.025, 1e-9:
            ours, normal = (
                smallest_gain(
                    Case(
                        partial(draw_test_set, *sizes, exact), lambda shift: 25 * shift, None, None
                    ),
                    math.log(0.025 / level),
                    RUNS,
                    np.random.default_rng(0),  # the same test sets for both
                )
                for exact in (True, False)
            )
            note = f"{ours:.2f} points over {normal:.2f}"
            report(f"{name}, level {level:g}", ours / normal, note=note)
