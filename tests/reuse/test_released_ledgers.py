"""Ledgers that earlier releases wrote open whole, and replay what they answered then.

Each file in released/ is named for the commit whose `lib` ran the session below on it, and
answers.json holds what that `lib` returned. They stand for users' files: never regenerate them.
"""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lib

FOLDER = Path(__file__).parent / "released"
ROWS = np.arange(120)
LABELS = pd.Series(ROWS % 2, index=ROWS // 2)  # an index that a new ledger would refuse
GOOD, POOR = LABELS ^ (ROWS < 6), LABELS ^ (ROWS % 3 == 0)


def accuracy(path, **settings):
    holdout = lib.Holdout(LABELS, classes=[0, 1], ledger=path, **settings)
    return holdout, [
        holdout.beats(GOOD, POOR, "2024"),
        holdout.passes(POOR, 0.7, "bar"),
        holdout.score(GOOD, 0.01, "score"),
        holdout.certify(GOOD, "last"),
    ]


def slips(path, **settings):
    """Questions that would now fail or be refused."""
    holdout = lib.Holdout([f"item {row // 2}" for row in ROWS], ledger=path, **settings)
    broken = lib.Metric("broken", lambda y, p: y / p, low=0, high=1, higher_is_better=True)
    given, scores = lib.Metric.given(), np.full(120, 0.9)
    return holdout, [
        holdout.beats(scores, np.where(ROWS % 2, np.nan, 0.9), "NaN", metric=given),
        holdout.passes(scores, 0.5, "nobody", metric=given, where=ROWS < 0),
        holdout.score(scores, 0.1, "bug", metric=broken),
        holdout.certify(100 * scores, "out of 100", metric=given),
    ]


def clustered(path, **settings):
    clusters = np.sqrt(30 * ROWS).astype(int)
    holdout = lib.Holdout(LABELS, classes=[0, 1], clusters=clusters, ledger=path, **settings)
    return holdout, [
        holdout.beats(GOOD, POOR, "accuracy"),
        holdout.passes(GOOD, 0.5, "F1", metric=lib.Metric.f1(1), where=ROWS > 9),
        holdout.passes(GOOD, 0.6, "AUC", metric=lib.Metric.auc(1)),
    ]


SESSIONS = {
    "ed31626-accuracy": accuracy,
    "0de6286-accuracy": accuracy,
    "0de6286-slips": slips,
    "0de6286-clustered": clustered,
}


def as_numbers(holdout, answers):
    plain = [[a.accuracy, a.lower, a.upper, a.delta] if hasattr(a, "lower") else a for a in answers]
    return [plain, [[e.name, e.kind, e.parameter, e.price, e.spent] for e in holdout.history]]


@pytest.mark.parametrize("name", SESSIONS)
def test_it_opens_whole_and_replays_with_no_setting_retyped(tmp_path, name):
    path = Path(shutil.copy(FOLDER / f"{name}.ledger", tmp_path))
    recorded = json.loads((FOLDER / "answers.json").read_text())[name]
    holdout, answers = SESSIONS[name](path)
    assert as_numbers(holdout, answers) == recorded
    assert lib.read_ledger(path).history == holdout.history
    assert path.read_bytes() == (FOLDER / path.name).read_bytes()


def test_an_old_certificate_still_says_that_it_was_clipped(tmp_path):
    _, answers = slips(shutil.copy(FOLDER / "0de6286-slips.ledger", tmp_path))
    assert answers[-1].about == "given score (clipped to [0, 1])"


def test_old_questions_stay_per_cluster_beside_new_pooled_ones(tmp_path):
    path = shutil.copy(FOLDER / "0de6286-clustered.ledger", tmp_path)
    unsaid, answers = clustered(path)
    before = unsaid.spent
    with pytest.raises(ValueError, match="two readings"):
        unsaid.passes(GOOD, 0.5)
    clusters = np.sqrt(30 * ROWS).astype(int)
    pooled = lib.Holdout(LABELS, classes=[0, 1], clusters=clusters, ledger=path, pool_up_to=4)
    assert pooled.certify(GOOD, where=ROWS > 9).spent == pytest.approx(before + math.log(8 / 7))
    assert clustered(path, per_cluster=True)[1] == answers
    readings = [question.split(", ")[-1] for question in lib.read_ledger(path).questions]
    assert readings[1:] == [
        "averaged over clusters",
        "for one random example of each cluster",
        "up to 4 a cluster",
    ]


def format_3(path, **settings):
    clusters = np.sqrt(30 * ROWS).astype(int)
    holdout = lib.Holdout(ROWS, clusters=clusters, pool_up_to=3, ledger=path, **settings)
    loss = lib.Metric.given(0, 120, higher_is_better=False)
    if not holdout.history:
        with pytest.raises(ValueError, match="failed"):
            holdout.passes(-ROWS, 110, "loss", metric=loss)
    return holdout, holdout.passes(ROWS, 110, "loss", metric=loss, where=ROWS > 9)


def test_format_3_opens_and_replays(tmp_path):
    holdout, answer = format_3(shutil.copy(FOLDER.with_name("format-3.ledger"), tmp_path))
    assert answer and [entry.kind for entry in holdout.history] == ["failed", "passes"]
    assert holdout.spent == pytest.approx(math.log(8 * 16 / 7 * 2))
