"""Work that can be slow shows its progress, except where that could tell of a label."""

import sys

import numpy as np
import pytest

import lib
from lib._base import _progress

RNG = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def in_a_slow_notebook(monkeypatch):
    monkeypatch.delenv("BOOK_STRICT")
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)


def test_a_leaderboard_shows_each_stage(capsys):
    scores = RNG.random((5000, 6))
    lib.leaderboard(scores, rng=RNG), lib.leaderboard(scores > 0.5, rng=RNG)
    shown = capsys.readouterr().out
    for stage in "15 pairs compared", "6 intervals", "1,000 resamples", "6 candidates compared":
        assert f"of {stage}" in shown


def test_the_smallest_gain_shows_its_search(capsys):
    lib.smallest_gain(1000, questions=1, yeses=1, disagreement=0.1)
    assert "20 of 20 gains tried" in capsys.readouterr().out


def test_grading_shows_nothing(capsys):
    metric = lib.Metric("own", max, low=0, high=1, higher_is_better=True)
    lib.Holdout([0, 1] * 50, ledger=":memory:").certify([0] * 100, metric=metric)
    assert capsys.readouterr() == ("", "")
