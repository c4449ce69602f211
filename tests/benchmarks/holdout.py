"""Holdout, with its ledger in a file"""

import itertools
import tempfile
from pathlib import Path

import numpy as np

import lib

from .timing import fastest, report


def asker(rows, ledger, classes=(0, 1)):
    """A function that puts one more named question to a new holdout."""
    labels, new, old = np.random.default_rng(0).choice(classes, (3, rows))
    holdout = lib.Holdout(labels, classes=classes, ledger=ledger, create=True)
    numbers = itertools.count()
    return lambda: holdout.beats(new, old, name=f"question {next(numbers)}")


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, classes in ("numbers", (0, 1)), ("text", ("benign", "malignant")):
            (seconds,) = fastest(asker(10**6, folder / kind, classes))
            report(f"a question on a million rows of {kind}, in seconds", seconds, at_most=1)

        young, old = asker(1000, folder / "young"), asker(1000, folder / "old")
        for _ in range(9_990):
            old()
        tenth, late = fastest(young, old, rounds=20)
        note = f"{1e3 * late:.1f} ms"
        report("the 10,000th question / the 10th", late / tenth, at_most=1.5, note=note)
