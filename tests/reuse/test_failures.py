"""A question that cannot be graded fails: it is charged, recorded and raised, and tells one bit."""

import asyncio
import functools
import itertools
import math
import sqlite3
import sys
import traceback
import warnings
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from lib import Holdout, Metric, read_ledger
from lib.reuse._holdout import _answers

N = 200
LABELS = np.arange(N) % 2
SCORES = np.random.default_rng(0).uniform(0.2, 0.6, N)
GIVEN = Metric.given()


def holdout_of(labels=LABELS, **options):
    return Holdout(labels, **{"classes": [0, 1], "ledger": ":memory:", **options})


def own(score, **options):
    return Metric("own", score, **{"low": 0, "high": 1, "higher_is_better": True, **options})


def fails(ask):
    with pytest.raises(ValueError, match="^the query failed") as failure:
        ask()
    return failure.value


def throw(error):
    raise error


async def later(label, prediction):
    return 1


def with_one(value):
    return [*SCORES[:77], value, *SCORES[78:]]


MATCH = own(lambda label, prediction: label == prediction)
GRADERS = {
    "a bug": lambda y, p: y.strip(),
    "no return": lambda y, p: None,
    "text": lambda y, p: "1",
    "NaN": lambda y, p: math.nan if y else 1,
    "out of 100": lambda y, p: 40,
    "below the range": lambda y, p: -y,
    "infinite": lambda y, p: -np.log(0.0 + y),
    "a list": lambda y, p: [1],
    "an array": lambda y, p: np.ones(2),
    "complex": lambda y, p: np.complex128(1j),
    "wrapped async": lambda y, p: later(y, p),
    "wrapped scikit-learn": lambda y, p: metrics.f1_score(y, p),
    "nothing found": lambda y, p: next(iter([1] * (1 - y))),
    "exit": lambda y, p: sys.exit(),
    "cancelled": lambda y, p: throw(asyncio.CancelledError()),
}
BAD_SCORES = {
    "NaN": np.where(np.arange(N) % 20, SCORES, np.nan),
    "out of 100": 100 * SCORES,
    "None": with_one(None),
    "NA": pd.Series(with_one(pd.NA), dtype="Float64"),
    "NA in an array": pd.array(with_one(pd.NA), dtype="Float64"),
    "masked": np.ma.masked_greater(SCORES, 0.59),
    "a spreadsheet's error": pd.Series(with_one("#DIV/0!")),
    "letters": np.array(["C", "I"] * (N // 2)),
    "a sentinel": with_one(-1),
    "infinite": with_one(math.inf),
    "beyond floats": with_one(10**400),
    "just over": with_one(1.001),
}
SLIPS = (
    {f"grader: {name}": (LABELS, {"metric": own(score)}) for name, score in GRADERS.items()}
    | {f"given: {name}": (scores, {"metric": GIVEN}) for name, scores in BAD_SCORES.items()}
    | {"empty subgroup": (LABELS, {"where": pd.Series(["F", "M"] * (N // 2)) == 1})}
)
PAIRS = np.arange(N) // 2


@pytest.mark.parametrize(
    "design", [{}, {"clusters": PAIRS, "per_cluster": True}, {"clusters": PAIRS, "pool_up_to": 2}]
)
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_fails_every_kind_of_question_and_loses_nothing_but_its_price(slip, design):
    holdout, (model, about) = holdout_of(**design), SLIPS[slip]
    if slip == "grader: wrapped scikit-learn":  # it is slow to raise
        holdout, model = holdout_of([0, 1]), [0, 1]
    fails(lambda: holdout.beats(model, model, "a", margin=-0.005, **about))
    fails(lambda: holdout.passes(model, 0.1, "a", **about))
    fails(lambda: holdout.score(model, 0.1, "a", **about))
    fails(lambda: holdout.certify(model, "a", **about))
    assert [(e.name, e.kind, e.answer) for e in holdout.history] == [("a", "failed", None)] * 4
    assert math.exp(-holdout.spent) == pytest.approx(1 / 8 * 9 / 16 * 17 / 24 * 25 / 32)
    assert not holdout.closed
    assert holdout.certify(LABELS[: len(model)], "a", metric=MATCH).value == 1 and holdout.closed


def test_a_judge_that_times_out_on_its_last_calls_cannot_make_a_model_beat_itself():
    calls = itertools.count()
    judge = own(lambda y, p: y == p if next(calls) < 950 else throw(TimeoutError()))
    labels = np.arange(500) % 2
    fails(lambda: holdout_of(labels).beats(labels, labels, metric=judge))


def test_a_failure_of_the_old_model_alone_is_a_failure():
    fails(lambda: holdout_of().beats(SCORES, BAD_SCORES["NaN"], metric=GIVEN))


def test_every_row_is_graded_and_the_error_is_the_same_wherever_it_broke():
    seen = set()
    for broken, error in (0, KeyError("secret")), (N + 77, ZeroDivisionError("hidden")):
        calls = itertools.count()

        def grade(label, prediction, calls=calls, broken=broken, error=error):
            warnings.warn(f"the label is {label}", stacklevel=1)
            return throw(error) if next(calls) == broken else 1

        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always")
            filters = list(warnings.filters)
            failure = fails(
                functools.partial(holdout_of().beats, LABELS, LABELS, metric=own(grade))
            )
            assert not heard and warnings.filters == filters
        assert failure.__cause__ is None and failure.__context__ is None
        seen.add((next(calls), "".join(traceback.format_exception(failure))))
    ((calls, shown),) = seen
    assert calls == 2 * N and "training data" in shown and "secret" not in shown


def test_the_message_does_not_say_which_of_its_causes_it_was():
    empty = fails(lambda: holdout_of().certify(SCORES, metric=GIVEN, where=0 * LABELS))
    missing = fails(lambda: holdout_of().certify(SCORES * np.nan, metric=GIVEN, where=LABELS))
    assert str(empty) == str(missing) and "where selects no example" in str(empty)


def test_a_row_outside_the_subgroup_need_not_be_gradable():
    scores = np.where(LABELS, SCORES, np.nan)
    certificate = holdout_of().certify(scores, metric=GIVEN, where=LABELS)
    assert certificate.value == pytest.approx(SCORES[1::2].mean())


def test_rounding_is_forgiven_and_clipping_is_the_functions_own_business():
    over = np.full(N, np.nextafter(np.float32(1), np.float32(2)))
    assert holdout_of().certify(over, metric=GIVEN).value == 1
    assert holdout_of().certify(0 * SCORES - 1e-12, metric=GIVEN).value == 0
    assert holdout_of().certify(9 * LABELS, metric=own(lambda y, p: min(p, 1))).value == 0.5
    assert holdout_of().certify(9 + LABELS, metric=Metric.absolute_error(2)).value == 2


def test_not_failing_is_cheap_and_a_question_that_cannot_fail_pays_nothing():
    holdout, plain = holdout_of(), holdout_of()
    extra = []
    for _ in range(100):
        holdout.passes(1 - LABELS, 0.5, metric=MATCH), plain.passes(1 - LABELS, 0.5)
        extra.append(holdout.spent - plain.spent)
    assert round(extra[0], 2) == 0.13 and round(extra[-1], 2) == 0.66
    for each in holdout, plain:
        each.passes(LABELS, 0.5, metric=Metric.f1(1))
    assert holdout.history[-1].price == plain.history[-1].price


def test_the_verdict_and_the_interval_come_after_the_charge():
    for right in range(160, 185):
        model, level = LABELS ^ (np.arange(N) >= right), 0.05 / 8 * 7 / 16 / 2
        holdout = holdout_of()
        fails(functools.partial(holdout.passes, model, 0.8, where=0 * LABELS))
        expected = stats.binom.sf(right - 1, N, 0.8) <= level
        assert holdout.passes(model, 0.8, metric=MATCH) == expected
    certificate = holdout_of().certify(LABELS ^ (np.arange(N) >= 170), metric=MATCH)
    assert certificate.spent == pytest.approx(math.log(8 / 7))
    assert certificate.lower == pytest.approx(stats.beta.ppf(0.025 * 7 / 8, 170, 31))


def test_the_weights_of_all_histories_sum_to_one_with_failures_among_them():
    total, models = 0.0, {True: LABELS * 0 + 1, False: LABELS * 0, None: LABELS * np.nan}
    for answers in itertools.product(models, repeat=4):
        holdout = holdout_of()
        for answer in answers:
            ask = functools.partial(holdout.passes, models[answer], 0.5, metric=GIVEN)
            fails(ask) if answer is None else ask()
        assert tuple(entry.answer for entry in holdout.history) == answers
        total += math.exp(-holdout.spent)
    assert total == pytest.approx(1, rel=1e-12)


def test_a_replay_grades_nothing_and_cannot_fail_even_if_another_holdout_asked_it(tmp_path):
    first, second = (
        holdout_of(ledger=tmp_path / "a", create=True),
        holdout_of(ledger=tmp_path / "a"),
    )
    assert first.passes(LABELS, 0.5, "a", metric=MATCH)
    calls = []
    for holdout in first, second:
        assert holdout.passes(LABELS, 0.5, "a", metric=own(lambda y, p: calls.append(y)))
    assert not calls and len(first.history) == 1


@pytest.mark.parametrize("scores", [SCORES, SCORES * np.nan])
def test_the_budget_looks_at_the_most_expensive_outcome_and_never_refuses_certify(scores):
    holdout = holdout_of(budget=2)  # a yes would cost 0.83, but a failure 2.08
    with pytest.raises(ValueError, match="could cost 2.079"):
        holdout.passes(scores, 0.5, metric=GIVEN)
    with pytest.raises(ValueError, match="could cost 4.749"):
        holdout.score(scores, 0.01, metric=GIVEN)
    assert holdout.history == []
    fails(lambda: holdout.certify(SCORES * 100, metric=GIVEN))
    assert holdout.certify(SCORES, metric=GIVEN).spent > 2


def test_an_interrupted_grader_is_charged_and_the_interrupt_goes_on():
    holdout = holdout_of()
    with pytest.raises(KeyboardInterrupt) as interrupt:
        holdout.certify(LABELS, metric=own(lambda y, p: throw(KeyboardInterrupt(y))))
    assert interrupt.value.__context__ is None and not holdout.closed
    assert holdout.spent == pytest.approx(math.log(8))


def test_an_async_grader_is_refused_for_free():
    class Judge:
        async def __call__(self, label, prediction):
            return 1

    for score in later, functools.partial(later), Judge(), Judge().__call__:
        with pytest.raises(ValueError, match="async"):
            own(score)


def test_a_missing_id_among_given_scores_is_not_named():
    holdout = Holdout(["a", "b"], ids=["first", "second"], ledger=":memory:")
    with pytest.raises(ValueError, match="nothing for some of the ids") as refusal:
        holdout.certify({"first": 1}, metric=GIVEN)
    assert "second" not in str(refusal.value)


def test_a_failure_outlives_a_restart_shows_in_the_report_and_stores_no_hash(tmp_path):
    path = tmp_path / "a"
    ask = lambda h: h.passes(SCORES * 100, 0.5, "v2", metric=GIVEN, where=LABELS)  # noqa: E731
    fails(lambda: ask(holdout_of(ledger=path, create=True)))
    assert "0.58 nats" in str(fails(lambda: ask(holdout_of(ledger=path))))
    report = read_ledger(path)
    assert report.spent == pytest.approx(math.log(8 * 16 / 9)) and not report.closed
    assert report.questions[0].startswith("passes 0.5: given score (scored in [0, 1]), higher")
    assert "failed  2.08" in repr(report) and "claims nothing" in repr(report)
    assert "or 0.00051 if the query can fail" in repr(holdout_of(ledger=path))
    with closing(sqlite3.connect(path)) as database:
        stored = database.execute("SELECT predictions_hash, details ->> 'where' FROM questions")
        assert stored.fetchall() == [(None, None)] * 2


@pytest.mark.parametrize("slip", [slip for slip in SLIPS if slip != "empty subgroup"])
@pytest.mark.filterwarnings("ignore")
def test_on_training_data_the_same_slips_show_their_own_errors(slip):
    model, about = SLIPS[slip]
    with pytest.raises(BaseException) as shown:  # noqa: B017
        about["metric"](LABELS, model)
    assert "the query failed" not in str(shown.value)


def test_on_training_data_the_example_is_named():
    with pytest.raises(ValueError, match=r"position 77 is 40, outside \[0, 1\]"):
        GIVEN(LABELS, with_one(40))
    for classes in None, [0, 1]:
        with pytest.raises(ValueError, match="all of one class"):
            Metric.auc(1)([1, 1], [0.2, 0.3], classes=classes)


def reads_labels_through_failures(labels, delta):
    """Each label is a coin flip, so every model is truly right half of the time."""
    holdout, rows, guess = holdout_of(labels, delta=delta), np.arange(len(labels)), []
    for row in rows:
        probe = own(lambda label, place, row=row: 1 / (place != row or label == 0))
        try:
            holdout.score(rows, 1, metric=probe)
            guess.append(0)
        except ValueError:
            guess.append(1)
    assert guess == list(labels)
    return holdout.passes(guess, 0.5) or holdout.certify(guess).lower > 0.5


@pytest.mark.parametrize("charged", [True, False])
@pytest.mark.slow
def test_reading_every_label_through_failures_stays_within_delta(charged, monkeypatch):
    monkeypatch.setattr(_answers, "_score_price", lambda *_: 0.0)  # the scores tell nothing
    if not charged:
        monkeypatch.setattr(_answers, "failure_price", lambda *_: 0.0)
    every_test_set = itertools.product([0, 1], repeat=8)
    risk = np.mean([reads_labels_through_failures(labels, 0.25) for labels in every_test_set])
    assert 0 < risk <= 0.25 if charged else risk == 1
