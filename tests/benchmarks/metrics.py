"""Any metric on a million examples, in processor time, over a query on accuracy"""

import itertools
import tempfile
import time
from pathlib import Path

import numpy as np

import lib

from .holdout import asker
from .scaling import SORTING
from .timing import fastest, peak_bytes, report

ROUNDS = 5


def tasks(rows, folder):
    """Named queries, each with a ledger in a file. No two scores are equal."""
    rng, names = np.random.default_rng(0), map(str, itertools.count())
    labels = rng.random(rows) < 0.05
    old = (labels + 3 * rng.random(rows)) / 4
    new = np.clip(old + rng.normal(1e-4, 0.1, rows), 0, 1)
    flagged, given = (new > 0.7, old > 0.7), lib.Metric.given()

    def opened():
        ledger = folder / f"{rows}-{next(names)}"
        return lib.Holdout(labels, classes=[0, 1], ledger=ledger, create=True)

    holdout, unclosed = opened(), [opened() for _ in range(ROUNDS + 1)]
    return {
        "beats, scores": lambda: holdout.beats(new, old, next(names), metric=given),
        "passes, scores": lambda: holdout.passes(new, 0.387, next(names), metric=given),
        "beats, F1": lambda: holdout.beats(*flagged, next(names), metric=lib.Metric.f1(1)),
        "beats, AUC": lambda: holdout.beats(new, old, next(names), metric=lib.Metric.auc(1)),
        "certify, scores": lambda: unclosed.pop().certify(new, "last", metric=given),
    }


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = tasks(10**5, folder), tasks(10**6, folder)
        accuracy = asker(10**6, folder / "accuracy")
        for what in large:
            plain, before, after = fastest(
                accuracy, small[what], large[what], rounds=ROUNDS, clock=time.process_time
            )
            most = 20 if what.startswith("certify") else 5
            report(what, after / plain, at_most=most, note=f"{after:.2f} s over {plain:.2f} s")
            report("  time, over that of 100,000 examples", after / before, at_most=SORTING)
            growth = peak_bytes(large[what]) / peak_bytes(small[what])
            report("  memory, likewise", growth, at_most=10.5)
