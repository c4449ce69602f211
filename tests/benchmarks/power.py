"""The smallest gain that beats finds with 80% power, in points"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special, stats

import lib

from .timing import report

POSITIVES, SIGNAL, THRESHOLD = 0.05, 1.5, 1.3
# So much spent beforehand gives a first query the level of the fifth yes in 100 queries.
LATE = special.betaln(0.5, 0.5) - special.betaln(5.5, 95.5) - math.log(2)


class Case(NamedTuple):
    draw: Callable  # from a generator, a function of (shift, nats spent) that asks the query
    points: Callable  # the true gain at a shift
    first: float  # the largest gains that are acceptable
    last: float


def scores(n, rng):
    noise, rows = rng.normal(0, 0.1, n), np.arange(n)

    def ask(shift, spent):
        holdout = lib.Holdout(rows, ledger=":memory:", already_spent=spent)
        half = (shift / 10 + noise) / 2
        return holdout.beats(0.5 + half, 0.5 - half, metric=lib.Metric.given())

    return ask


def classifiers(metric, predict, rng):
    labels = rng.random(10_000) < POSITIVES
    old, other = rng.normal(size=(2, 10_000))
    new = 0.9 * old + math.sqrt(1 - 0.9**2) * other

    def ask(shift, spent):
        holdout = lib.Holdout(
            labels, classes=[0, 1], ledger=":memory:", already_spent=spent, rng=rng
        )
        models = (SIGNAL + shift) * labels + new, SIGNAL * labels + old
        return holdout.beats(*map(predict, models), metric=metric)

    return ask


def true_f1(shift):
    hits = POSITIVES * stats.norm.sf(THRESHOLD - SIGNAL - shift)
    return 200 * hits / (POSITIVES + hits + (1 - POSITIVES) * stats.norm.sf(THRESHOLD))


def true_auc(shift):
    return 100 * stats.norm.cdf((SIGNAL + shift) / math.sqrt(2))


CASES = {
    f"scores, n = {n:,}": Case(functools.partial(scores, n), lambda shift: 10 * shift, *targets)
    for n, *targets in [(10_000, 0.308, 0.836), (2000, 0.759, 2.156), (500, 1.705, 6.71)]
} | {
    "F1": Case(
        functools.partial(classifiers, lib.Metric.f1(1), lambda score: score > THRESHOLD),
        lambda shift: true_f1(shift) - true_f1(0),
        3.84,
        9.72,
    ),
    "AUC": Case(
        functools.partial(classifiers, lib.Metric.auc(1), np.asarray),
        lambda shift: true_auc(shift) - true_auc(0),
        2.04,
        7.8,
    ),
}


def smallest_gain(case, spent, runs, rng):
    """Bisect on the shift, with the same test sets at each step."""
    askers, low, high = [case.draw(rng) for _ in range(runs)], 0.0, 1.0
    least, most = np.zeros(runs), np.ones(runs)  # what is known of each test set's turning point
    while high - low > 0.01 * high:
        shift = (low + high) / 2
        for run in np.flatnonzero((least < shift) & (shift < most)):
            (most if askers[run](shift, spent) else least)[run] = shift
        low, high = (low, shift) if np.mean(most <= shift) >= 0.8 else (shift, high)
    return case.points(high)


def run():
    rng = np.random.default_rng(0)
    for name, case in CASES.items():
        for when, spent, target in ("first", 0, case.first), ("last of 100", LATE, case.last):
            report(f"{name}, {when}", smallest_gain(case, spent, 500, rng), at_most=target)
