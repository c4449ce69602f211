"""Each kind of query, and the slowest calls, in processor time, over the last release"""

import importlib
import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import lib

from .holdout import asker_by_id
from .leaderboard import similar_scores
from .timing import fastest, report

RELEASE = "0de6286"


def released_package(folder):
    """That commit's lib, imported under another name. This needs the clone's history."""
    archive = folder / "released.zip"
    subprocess.run(["git", "archive", "--output", archive, RELEASE, "lib"], check=True)
    shutil.unpack_archive(archive, folder)
    (folder / "lib").rename(folder / "released_lib")
    sys.path.append(str(folder))
    return importlib.import_module("released_lib")


def queries(package, rows, rounds, folder):
    """Named queries. With no folder, the ledgers are in memory."""
    rng, names, metric = np.random.default_rng(0), map(str, itertools.count()), package.Metric
    labels = rng.random(rows) < 0.3
    old = (labels + 3 * rng.random(rows)) / 4
    new = np.clip(old + rng.normal(1e-4, 0.1, rows), 0, 1)
    flags, inside = (new > 0.6, old > 0.6), rng.random(rows) < 0.5
    brier = metric("Brier", lambda y, p: (y - p) ** 2, low=0, high=1, higher_is_better=False)

    def opened(**design):
        ledger = folder / f"{package.__name__}-{rows}-{next(names)}" if folder else ":memory:"
        return package.Holdout(labels, classes=[0, 1], ledger=ledger, create=True, **design)

    def beats(models, design=None, **about):
        holdout = opened(**design or {})
        return lambda: holdout.beats(*models, next(names), **about)

    clustered = {"clusters": np.arange(rows) // 4} | (
        {"per_cluster": True} if package is lib else {}
    )
    scored, unclosed = opened(), [opened() for _ in range(rounds)]
    return {
        "accuracy": beats(flags),
        "subgroup": beats(flags, where=inside),
        "F1": beats(flags, metric=metric.f1(1)),
        "AUC": beats((new, old), metric=metric.auc(1)),
        "absolute error": beats((new, old), metric=metric.absolute_error(1)),
        "given scores": beats((new, old), metric=metric.given()),
        "function": beats((new.round(2), old.round(2)), metric=brier),
        "clusters": beats(flags, clustered, metric=metric.recall(1)),
        "score": lambda: scored.score(flags[0], 0.01, next(names)),
        "certify": lambda: unclosed.pop().certify(new, "last", metric=metric.given()),
    }


def slowest_calls(released):
    real, spread = similar_scores(200, 200), similar_scores(200, 200, spread=2)
    right, plan = similar_scores(10**6, 10) > 0.5, {"questions": 100, "yeses": 5}
    for what, call in {
        "leaderboard, 200 x 200 real, close": lambda p: p.leaderboard(real, rng=seeded()),
        "leaderboard, 200 x 200 real, far apart": lambda p: p.leaderboard(spread, rng=seeded()),
        "leaderboard, 1,000,000 x 10 of 0/1": lambda p: p.leaderboard(right, rng=seeded()),
        "labels_needed(1e-4)": lambda p: p.labels_needed(1e-4, disagreement=0.1, **plan),
    }.items():
        compare(what, partial(call, lib), partial(call, released), rounds=2, at_most=0.1)
    for order in "the holdout's order", "a new order":
        tasks = (asker_by_id(each, 3, order == "a new order") for each in (lib, released))
        compare(f"AUC with clusters and text ids in {order}", *tasks, rounds=3, at_most=0.5)


def seeded():
    return np.random.default_rng(0)


def compare(what, ours, theirs, rounds, at_most):
    after, before = fastest(ours, theirs, rounds=rounds, clock=time.process_time)
    report(what, after / before, at_most=at_most, note=f"{1e3 * after:,.1f} ms")


def run():
    with tempfile.TemporaryDirectory() as name:
        released = released_package(Path(name))
        for rows, rounds, folder in (
            (10**6, 5, Path(name)),
            (1000, 50, Path(name)),
            (1000, 50, None),
        ):
            ours, theirs = (queries(each, rows, rounds, folder) for each in (lib, released))
            for what in ours:
                where = f"{rows:,} examples in {'a file' if folder else 'memory'}"
                compare(f"{what}, {where}", ours[what], theirs[what], rounds, at_most=1.25)
        slowest_calls(released)
