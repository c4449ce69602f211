"""Holdout, with its ledger in a file"""

import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import lib

from .timing import fastest, report


def asker(rows, ledger, classes=(0, 1)):
    """A function that puts one more named query to a new holdout."""
    labels, new, old = np.random.default_rng(0).choice(classes, (3, rows))
    holdout = lib.Holdout(labels, classes=classes, ledger=ledger, create=True)
    numbers = itertools.count()
    return lambda: holdout.beats(new, old, name=f"query {next(numbers)}")


def asker_by_id(package, rounds, shuffled):
    """AUC on a million examples with text ids and clusters. No round reuses another's Series."""
    rows, rng, names = 10**6, np.random.default_rng(0), map(str, itertools.count())
    ids = pd.Index([f"item {number}" for number in rng.permutation(rows)], name="id")
    labels, reading = rng.random(rows) < 0.3, {"per_cluster": True} if package is lib else {}
    holdout = package.Holdout(
        labels, classes=[0, 1], ids=ids, clusters=np.arange(rows) // 4, ledger=":memory:", **reading
    )
    models = []
    for _ in range(rounds):
        order = rng.permutation(rows) if shuffled else np.arange(rows)
        scores = labels + rng.normal(size=(2, rows))
        models.append([pd.Series(each, ids).iloc[order] for each in scores])
    return lambda: holdout.beats(*models.pop(), next(names), metric=package.Metric.auc(1))


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, classes in ("numbers", (0, 1)), ("text", ("benign", "malignant")):
            (seconds,) = fastest(asker(10**6, folder / kind, classes))
            report(f"a query on a million examples of {kind}, in seconds", seconds, at_most=1)

        for order, most in ("the holdout's order", 0.5), ("a new order", 2):
            task = asker_by_id(lib, 3, shuffled=order == "a new order")
            (seconds,) = fastest(task, rounds=3, clock=time.process_time)
            report(f"AUC with clusters and text ids in {order}", seconds, at_most=most)

        young, old = asker(1000, folder / "young"), asker(1000, folder / "old")
        for _ in range(9_990):
            old()
        tenth, late = fastest(young, old, rounds=20)
        note = f"{1e3 * late:.1f} ms"
        report("the 10,000th query / the 10th", late / tenth, at_most=1.5, note=note)
