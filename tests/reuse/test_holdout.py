"""The holdout's answers, prices, refusals and display."""

import copy
import math
import pickle
import re
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lib import Holdout

LABELS = np.arange(200) % 2


def holdout_of(labels=LABELS, **options):
    return Holdout(labels, **{"classes": [0, 1], "ledger": ":memory:", **options})


def right_on(count, labels=LABELS):
    return labels ^ (np.arange(len(labels)) >= count)


@pytest.mark.parametrize("losses", [0, 3, 20])
def test_beats_is_the_one_sided_sign_test(losses):
    for wins in range(1, 45):
        rows = np.arange(200)
        new, old = LABELS ^ (rows < losses), LABELS ^ (rows >= 200 - wins)
        p_value = stats.binomtest(wins, wins + losses, alternative="greater").pvalue
        assert holdout_of().beats(new, old) is bool(p_value <= 0.05 / 2)


def test_passes_is_the_binomial_test_at_the_level_left():
    for right in range(160, 185):
        holdout = holdout_of()
        holdout.beats(LABELS, LABELS)  # a no, with weight 1/2
        holdout.score(LABELS, 0.25)  # one of five answers
        level = 0.05 / 2 / 5 / 4
        assert holdout.next_level == pytest.approx(level)
        assert holdout.passes(right_on(right), 0.8) is bool(
            stats.binom.sf(right - 1, 200, 0.8) <= level
        )


@pytest.mark.parametrize(("scores", "expected"), [(89, True), (90, False)])
def test_a_tail_too_small_for_a_float_is_still_compared(scores, expected):
    labels = np.arange(10_000) % 2
    holdout, model = holdout_of(labels), right_on(7000, labels)
    for _ in range(scores):
        holdout.score(model, 1e-4)
    tail = mpmath.mpf(sum(math.comb(10_000, k) for k in range(7000, 7200))) / 2**10_000
    assert (tail <= mpmath.mpf("0.025") / 10_001**scores) is expected
    assert "exp(-8" in repr(holdout)
    assert holdout.passes(model, 0.5) is expected


def test_five_yeses_in_a_hundred_cost_what_the_forecaster_says():
    holdout = holdout_of()
    assert sum(holdout.passes(right_on(100 if k % 20 else 200), 0.5) for k in range(100)) == 5
    weight = Fraction(math.prod(range(1, 10, 2)) * math.prod(range(1, 190, 2)), 2**100)
    assert holdout.spent == pytest.approx(-math.log(weight / math.factorial(100)))


@pytest.mark.parametrize("step", [1, 0.7, 0.4, 1 / 3, 0.1, 0.051, 0.05, 0.049, 0.01, 1e-300])
def test_a_score_costs_the_log_of_its_possible_answers(step):
    holdout = holdout_of(LABELS[:20])
    scores = np.array([holdout.score(right_on(k)[:20], step) for k in range(21)])
    assert [entry.price for entry in holdout.history] == [math.log(len(set(scores)))] * 21
    assert np.abs(scores - np.arange(21) / 20).max() <= step / 2 + 1e-12
    assert scores.max() <= 1


def test_scores_are_round_decimals_and_halves_go_up():
    assert [holdout_of().score(right_on(k), 0.1) for k in (60, 69, 70)] == [0.3, 0.3, 0.4]


def test_the_certificate_pays_for_the_history_and_closes():
    holdout = holdout_of(delta=0.1)
    holdout.score(LABELS, 0.1)
    assert not holdout.closed
    certificate = holdout.certify(right_on(170))
    assert (certificate.accuracy, certificate.spent) == (0.85, math.log(11))
    assert certificate.lower == pytest.approx(stats.beta.ppf(0.05 / 11, 170, 31))
    assert certificate.upper == pytest.approx(stats.beta.isf(0.05 / 11, 171, 30))
    assert all(line in repr(certificate) for line in certificate.hypotheses)
    assert holdout.closed and holdout.next_level == 0
    for ask in holdout.certify, lambda m: holdout.passes(m, 0.5), lambda m: holdout.score(m, 1):
        with pytest.raises(ValueError, match="closed"):
            ask(right_on(170))
    assert holdout.history[-1].answer == certificate


def test_only_a_name_replays_and_only_with_the_same_content():
    holdout, good, bad = holdout_of(), right_on(190), right_on(100)
    assert holdout.beats(good, bad, "a") and holdout.passes(good, 0.5, "b")
    assert holdout.beats(list(good), bad.astype(bool), np.str_("a"))
    for ask in (
        lambda: holdout.beats(bad, good, "a"),
        lambda: holdout.beats(right_on(191), bad, "a"),
        lambda: holdout.passes(good, 0.6, "b"),
        lambda: holdout.score(good, 0.5, "b"),
        lambda: holdout.certify(good, "b"),
    ):
        with pytest.raises(ValueError, match="take a new name"):
            ask()
    assert len(holdout.history) == 2
    holdout.beats(good, bad), holdout.beats(good, bad), holdout.beats(good, bad, "c")
    assert len(holdout.history) == 5


@pytest.mark.parametrize("right", [0, 200])
def test_the_budget_looks_at_the_dearest_answer(right):
    holdout = holdout_of(budget=1.5)  # after one no, a no would bring 0.98 and a yes 2.08
    holdout.beats(LABELS, LABELS, "first")
    with pytest.raises(ValueError, match=r"could cost 1\.386 nats"):
        holdout.passes(right_on(right), 0.5)
    with pytest.raises(ValueError, match="budget"):
        holdout.score(right_on(right), 0.5)
    assert holdout.beats(LABELS, LABELS, "first") is False
    assert holdout.certify(LABELS).spent == math.log(2)


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        (LABELS[:-1], "length 199"),
        (np.where(LABELS, np.nan, 0), "NaN"),
        ([None] * 200, "NaN"),
        (pd.Series([pd.NA, True] * 100, dtype="boolean"), "NaN"),
        (np.full(200, 0.7), "probabilities"),
        (np.eye(2)[LABELS], "probabilities"),
        (LABELS + 1, "outside classes"),
        (LABELS.astype(str), "'1' is not 1"),
        ([0] * 199 + ["1"], "outside classes"),
        ([[0]] * 199 + [[0, 1]], "one number"),
        (np.ma.masked_equal(LABELS, 1), "masked"),
        (LABELS.astype("datetime64[ns]"), "numbers or text"),
        (None, "one value for each example"),
    ],
)
def test_bad_predictions_get_the_same_free_refusal_whatever_the_labels(predictions, cause):
    messages = set()
    for holdout in holdout_of(), holdout_of(1 - LABELS), holdout_of(0 * LABELS):
        with pytest.raises(ValueError, match=cause) as refusal:
            holdout.beats(LABELS, predictions)
        messages.add(str(refusal.value))
        assert holdout.history == []
    assert len(messages) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"labels": []}, "empty"),
        ({"labels": [0, np.nan]}, "NaN"),
        ({"labels": ["0", "1"]}, "outside classes"),
        ({"classes": 2}, "classes must list"),
        ({"classes": "01"}, "classes must list"),
        ({"classes": [0, 1, True]}, "each once"),
        ({"classes": [0, 1, np.nan]}, "finite"),
        ({"delta": 0}, "delta"),
        ({"budget": -1}, "budget"),
        ({"groups": np.arange(200) // 2}, "one example a person"),
        ({"groups": range(199)}, "length"),
        ({"groups": [*range(199), np.nan]}, "missing"),
        ({"ledger": None}, "path"),
        ({"ledger": ""}, "path"),
    ],
)
def test_a_refused_holdout_makes_no_file(options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        holdout_of(**{"ledger": tmp_path / "a", "create": True, **options})
    assert not list(tmp_path.iterdir())


def test_bad_bars_steps_and_names_are_refused():
    holdout = holdout_of(groups=[f"person {k}" for k in range(200)])
    for value in 0, 90, np.nan, "0.9", [0.5, 0.6]:
        with pytest.raises(ValueError, match="bar"):
            holdout.passes(LABELS, value)
        with pytest.raises(ValueError, match="step"):
            holdout.score(LABELS, value)
    for name in "", 1, ["a"], "\ud800":
        with pytest.raises(ValueError, match="name"):
            holdout.certify(LABELS, name)
    assert holdout.history == []


def test_a_stray_label_is_not_shown():
    with pytest.raises(ValueError) as refusal:
        holdout_of([0] * 77 + ["secret"])
    assert not re.search("secret|77", str(refusal.value))


def test_text_and_numbers_are_different_classes():
    holdout = holdout_of([1, "1", 2.5, "é"], classes={1, "1", 2.5, "é"})
    assert holdout.certify([True, 1, np.float32(2.5), np.str_("é")]).accuracy == 0.75


def test_later_changes_to_the_labels_have_no_effect():
    labels = LABELS.copy()
    holdout = holdout_of(labels)
    labels[:] = 0
    assert holdout.certify(LABELS).accuracy == 1


def test_series_must_line_up():
    labels = pd.Series(LABELS, index=np.arange(200)[::-1])
    for ask in (
        lambda: holdout_of(labels).certify(labels.sort_index()),
        lambda: holdout_of().beats(labels, labels.sort_index()),
    ):
        with pytest.raises(ValueError, match="indexes"):
            ask()
    assert holdout_of(labels).certify(labels.copy()).accuracy == 1
    assert holdout_of(labels).certify(LABELS).accuracy == 1


@pytest.mark.parametrize("duplicate", [pickle.dumps, copy.copy, copy.deepcopy])
def test_a_holdout_cannot_be_duplicated(duplicate):
    with pytest.raises(TypeError, match="cannot be pickled or copied"):
        duplicate(holdout_of())


def test_what_is_shown_depends_on_the_answers_alone():
    views = set()
    for labels in LABELS, right_on(195):
        holdout = holdout_of(labels)
        holdout.beats(LABELS, 1 - LABELS, "a"), holdout.score(LABELS, 0.1, "b")
        views.add((repr(holdout), holdout._repr_html_(), repr(holdout.history)))
    assert len(views) == 1


def test_the_table_escapes_names_and_stays_short():
    holdout = holdout_of(budget=100)
    for k in range(30):
        holdout.passes(LABELS, 0.5, f"<script>{k}\n")
    page = holdout._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;29" in page
    assert page.count("<tr>") == 21 and "last 20 of 30" in page and "budget of 100" in page
    assert len(repr(holdout).splitlines()) == 28
    assert pd.DataFrame(holdout.history).price.sum() == pytest.approx(holdout.spent)


def test_the_lead_shown_is_the_least_that_wins():
    lead = float(re.search(r"lead of (\S+) points", repr(holdout_of()))[1])
    wins, rows = round((20 + 2 * lead) / 2), np.arange(200)
    for count in wins - 1, wins:
        new, old = LABELS ^ ((rows >= count) & (rows < 20)), LABELS ^ (rows < count)
        assert holdout_of().beats(new, old) is (count == wins)
    assert "out of reach" in repr(holdout_of([0, 1]))


def test_a_confidence_given_for_delta_is_refused_before_a_ledger_is_made(tmp_path):
    with pytest.raises(ValueError, match="95% confidence is delta=0.05"):
        Holdout([0, 1], classes=[0, 1], ledger=tmp_path / "ledger", delta=0.95, create=True)
    assert not list(tmp_path.iterdir())


def test_a_model_given_for_its_predictions_is_refused():
    holdout = Holdout([0, 1], classes=[0, 1], ledger=":memory:")
    with pytest.raises(ValueError, match="pass its predictions"):
        holdout.passes(type("Model", (), {"predict": None})(), 0.5)
