"""Printouts open in plain words, and never claim more confidence than there is."""

import decimal
import math
import re
from fractions import Fraction

import numpy as np
import pytest
from reuse.ledgers import LABELS, WRONG, new_at

import lib
from lib._base import confidence_text


@pytest.mark.parametrize(
    ("delta", "text"),
    [
        (0.05, "95%"),
        (0.07, "93%"),
        (0.5, "50%"),
        (1 - 0.95, "95%"),
        (1 - 0.999, "99.9%"),
        (0.05 / 3, "98.33%"),
        (0.1 / 3, "96.66%"),
        (0.0500001, "94.99%"),
        (1e-9, "99.9999999%"),
        (5e-324, "99.9999999999999%"),
    ],
)
def test_a_confidence_in_words(delta, text):
    with decimal.localcontext(prec=2):
        assert confidence_text(delta) == f"{text} confidence"


def test_a_confidence_is_never_rounded_up():
    for delta in 0.79 * 10 ** -np.random.default_rng(0).uniform(0, 20, 2000):
        lost = 1 - Fraction(delta) - Fraction(confidence_text(delta).split("%")[0]) / 100
        assert 0 <= lost <= max(delta / 100, 1e-15)


def texts(shown):
    return [repr(shown), *([shown._repr_html_()] if hasattr(shown, "_repr_html_") else [])]


@pytest.mark.parametrize(("delta", "confidence"), [(0.05, "95%"), (1e-15, "99.9999999999999%")])
@pytest.mark.parametrize(
    ("metric", "words"),
    [
        (None, ["accuracy", "higher is better, on a scale from 0 to 1."]),
        (lib.Metric.f1(1), ["f1 of class 1", "higher is better, on a scale from 0 to 1."]),
        (
            lib.Metric.absolute_error(5),
            ["absolute error", "lower is better, on a scale from 0 to 5."],
        ),
    ],
)
def test_plain_words_come_before_nats(tmp_path, delta, confidence, metric, words):
    holdout = new_at(tmp_path / "a", delta=delta)
    holdout.beats(LABELS, WRONG, metric=metric)
    found = texts(holdout) + texts(holdout.certify(LABELS, metric=metric))
    for text in found + texts(lib.read_ledger(tmp_path / "a")):
        opening, _ = re.split("nats|price", text.lower(), maxsplit=1)
        assert all(word in opening for word in [*words, f"with {confidence} confidence"])
    claim = lib.remaining_claim(90, 100, lib.Use.scores(3, step=0.1), delta=delta)
    assert claim.summary.startswith(f"With {confidence} confidence, the true accuracy")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "score (accuracy, if 1 means right), higher is better, on a scale from 0 to 1."),
        ({"higher_is_better": False}, "mean score, lower is better, on a scale from 0 to 1."),
        ({"low": -1, "high": 10}, "mean score, higher is better, on a scale from -1 to 10."),
    ],
)
def test_a_leaderboard_opens_with_its_scale_and_confidence(options, words):
    scores, rng = {"first": LABELS, "second": WRONG}, np.random.default_rng(0)
    for text in texts(lib.leaderboard(scores, delta=0.05 / 3, rng=rng, **options)):
        opening = text.partition("first")[0]
        assert words in opening and "98.33% confidence" in opening


def levels_shown(level):
    """What a holdout prints when its first yes needs this level, which is δ·exp(−spent)/2."""
    holdout = lib.Holdout(LABELS, ledger=":memory:", already_spent=math.log(0.025 / level))
    return repr(holdout).partition("needs a p-value below ")[2]


@pytest.mark.parametrize(
    ("level", "text"),
    [
        (0.025, "0.025, or 0.021"),
        (0.02, "0.020, or 0.017"),
        (0.001099, "0.0010, or 0.00096"),
        (0.0009999, "0.00099, or 0.00087"),
        (1.09e-20, "1.0e-20, or 9.5e-21"),
        (1e-306, "exp(-704.6), or exp(-704.8)"),
    ],
)
def test_a_level_has_two_significant_digits_rounded_down(level, text):
    assert levels_shown(level) == f"{text} if the query can fail."


def test_a_second_level_is_shown_only_if_it_prints_otherwise():
    holdout, seen = lib.Holdout(range(len(WRONG)), ledger=":memory:"), set()
    for _ in range(30):
        holdout.passes(WRONG, 0.9, metric=lib.Metric.given())
        levels = re.findall(r"(?:below|, or) (\d\.\d+(?:e-\d+)?)", repr(holdout))
        assert len(set(levels)) == len(levels)
        seen.add(len(levels))
    assert seen == {1, 2}


def test_a_price_is_explained_by_what_it_does(tmp_path):
    for text in texts(new_at(tmp_path / "a")) + texts(lib.read_ledger(tmp_path / "a")):
        assert "makes later claims harder to show and intervals wider" in text


def test_a_leaderboard_rules_out_any_earlier_scoring():
    for text in texts(lib.leaderboard({"a": LABELS, "b": WRONG}, rng=np.random.default_rng(0))):
        assert "before anyone scored any model on these examples" in text


def test_a_step_is_a_fraction_of_the_range():
    marks = lib.Use.scores(1, step=0.001)  # 0.00, 0.01, ..., 10.00
    assert marks.price(10**6) == pytest.approx(math.log(1001))
    assert "0.1% of its range" in marks.hypothesis
