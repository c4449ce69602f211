import bisect
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import lib
from lib import Use
from lib.reuse._planning import _power

PLAN = {"questions": 100, "yeses": 5, "disagreement": 0.1}


def shows_as(figure, printed):
    """Whether a fraction, in points, rounds to the printed digits."""
    if printed == "none":
        return figure == math.inf
    return f"{100 * figure:.{len(printed.partition('.')[2])}f}" == printed


def drop(use):
    return 0.9 - lib.remaining_claim(9000, 10_000, use).lower


def lower_ends(n, use):
    """The certified lower end for every count of successes."""
    ends = lib.certified_interval(np.arange(n + 1), n, use.price(n))[0]
    assert ends[n // 2] == lib.remaining_claim(n // 2, n, use).lower
    return ends


def power_by_enumeration(n, gain, disagreement, level):
    shares = [(disagreement + gain) / 2, (disagreement - gain) / 2, max(0, 1 - disagreement)]
    passing = [
        (wins, counted - wins, n - counted)
        for counted in range(n + 1)
        for wins in range(counted + 1)
        if Fraction(sum(math.comb(counted, j) for j in range(wins, counted + 1)), 2**counted)
        <= level
    ]
    return stats.multinomial.pmf(passing, n, shares).sum()


@pytest.mark.parametrize(
    ("n", "questions", "yeses", "printed"),
    [
        (10_000, 10, 2, "1.5 1.5 3.5 0.8"),
        (10_000, 100, 5, "2.4 3.9 none 0.8"),
        (100_000, 100, 5, "0.76 1.26 4.1 0.25"),
    ],
)
def test_table_of_smallest_gains(n, questions, yeses, printed):
    gains = lib.choose_method(n, goal="verdicts", questions=questions, yeses=yeses).figures
    uncorrected = lib.smallest_gain(
        n, questions=1, yeses=1, disagreement=0.1, method="fresh slices"
    )
    row = gains["ledger"], gains["one bit each"], gains["fresh slices"], uncorrected
    assert all(map(shows_as, row, printed.split())), row


@pytest.mark.parametrize(
    ("k", "printed"),
    [
        (10, "0.87 1.3 2.6 2.9 2.9 3.2 4.6"),
        (100, "0.87 2.5 3.7 3.9 14 11 17"),
        (1000, "0.87 3.4 4.4 4.6 65 45 64"),
    ],
)
def test_table_of_drops_to_the_lower_end(k, printed):
    drops = lib.choose_method(10_000, goal="final number", questions=k, yeses=5).figures
    # Each overfit reveals a score with Laplace noise of scale 0.01, so e^L <= 1 + 1 / 0.02.
    thresholdout = math.log(sum(math.comb(k, j) * 51**j for j in range(11)))
    column = (
        drops["lock a part"],
        drop(Use.decisions(k, 10, cap=(k, 10))),
        drop(Use.other(lib.ladder_leakage(k, 10, 100))),
        drop(Use.other(thresholdout)),
        drops["fresh slices"],
        drop(Use.scores(k, step=0.01)),
        drop(Use.scores(k, step=None)),
    )
    assert all(map(shows_as, column, printed.split())), column


@pytest.mark.parametrize("disagreement", [0.4, 1])
@pytest.mark.parametrize(
    ("method", "slices", "level"),
    [
        ("ledger", 1, Fraction(1, 20) * Fraction(1, 2) * Fraction(3, 4) * Fraction(1, 6)),
        ("one bit each", 1, Fraction(1, 160)),
        ("fresh slices", 3, Fraction(1, 60)),
    ],
)
def test_power_is_exact(method, slices, level, disagreement):
    plan = {"questions": 3, "yeses": 1, "disagreement": disagreement, "method": method}
    gain = lib.smallest_gain(60 * slices, **plan)
    assert power_by_enumeration(60, gain, disagreement, level) >= 0.8
    assert power_by_enumeration(60, gain - 1e-5, disagreement, level) < 0.8
    rows = lib.labels_needed(0.8 * disagreement, **plan) // slices
    assert power_by_enumeration(rows, 0.8 * disagreement, disagreement, level) >= 0.8
    assert power_by_enumeration(rows - 1, 0.8 * disagreement, disagreement, level) < 0.8


def test_labels_needed_inverts_smallest_gain():
    assert lib.smallest_gain(lib.labels_needed(0.01, **PLAN), **PLAN) == pytest.approx(0.01, 1e-4)


def test_power_survives_a_level_that_underflows():
    # When the new model wins every row, the p-value is 2^-n, and 2^-5 < 0.05 < 2^-4.
    plan = {"questions": 2000, "yeses": 1, "disagreement": 1, "method": "one bit each"}
    assert lib.labels_needed(1, **plan) == 2005


def test_a_holdout_finds_the_planned_gain_as_often_as_planned():
    rng, runs, labels = np.random.default_rng(0), 400, np.ones(1000, int)
    gain = lib.smallest_gain(1000, questions=3, yeses=1, disagreement=0.2)
    found = 0
    for _ in range(runs):
        holdout = lib.Holdout(labels, classes=[0, 1], ledger=":memory:")
        assert not any(holdout.beats(labels, labels) for _ in range(2))
        kind = rng.choice(3, 1000, p=[(0.2 + gain) / 2, (0.2 - gain) / 2, 0.8])
        found += holdout.beats((kind != 1).astype(int), (kind != 0).astype(int))
    assert found / runs == pytest.approx(0.8, abs=4 * math.sqrt(0.16 / runs))


@pytest.mark.parametrize(
    ("n", "goal", "questions", "yeses", "best"),
    [
        (10_000, "verdicts", 100, 5, "ledger"),
        (10_000, "verdicts", 1, 1, "fresh slices"),
        (10_000, "verdicts", 10, 5, "one bit each"),
        (100, "verdicts", 100, 5, None),
        (10_000, "final number", 100, 5, "lock a part"),
        (10_000, "final number", 2, 0, "ledger"),
        (10, "final number", 100, 5, None),
    ],
)
def test_the_winner_is_recommended_whoever_it_is(n, goal, questions, yeses, best):
    advice = lib.choose_method(n, goal=goal, questions=questions, yeses=yeses)
    assert advice.best == best
    assert (f"Recommended: {best}" if best else "No method") in str(advice)


@pytest.mark.parametrize(("locked", "below", "above"), [(0.5, 2.1, 2.5), (0.1, 18, 22)])
def test_where_locking_a_part_starts_to_win(locked, below, above):
    advice = lib.choose_method(10_000, goal="final number", questions=9, yeses=1, locked=locked)
    assert drop(Use.other(below)) < advice.figures["lock a part"] < drop(Use.other(above))


def test_prices_count_what_could_have_been_seen():
    uses_and_counts = [
        (Use.best_of(3, cap=50, feedback=False), 50),
        (Use.early_stopping(7, cap=None, feedback=False), 56),
        (Use.early_stopping(2, cap=2, feedback=True), 101**2),
        (Use.decisions(3, 1, cap=(5, 2)), 1 + 5 + 10),
        (Use.scores(2, step=0.1), 11**2),
        (Use.scores(1, step=0.35), len({round(k / 35) for k in range(101)})),
    ]
    for use, count in uses_and_counts:
        assert use.price(100) == pytest.approx(math.log(count))
    uses, counts = zip(*uses_and_counts, strict=True)
    assert lib.remaining_claim(90, 100, uses).spent == pytest.approx(math.log(math.prod(counts)))


def test_uncapped_decisions_share_out_exactly_one_delta():
    paths = itertools.product([0, 1], repeat=8)
    shares = [math.exp(-Use.decisions(8, sum(path), cap=None).price(100)) for path in paths]
    assert sum(shares) == pytest.approx(1)


def test_stopping_when_ahead_needs_the_uncapped_price():
    # Coin-tossing models are tried until one is certified above 1/2, or 100 have failed.
    n, k = 2000, np.arange(1, 101)

    def chance_of_a_false_claim(uses):
        levels = 0.025 * np.exp([-use.price(n) for use in uses])
        return 1 - stats.binom.cdf(stats.binom.isf(levels, n, 0.5), n, 0.5).prod()

    assert chance_of_a_false_claim(Use.best_of(i, cap=None, feedback=False) for i in k) <= 0.025
    assert chance_of_a_false_claim(Use.best_of(i, cap=100, feedback=False) for i in k) <= 0.025
    assert chance_of_a_false_claim(Use.best_of(i, cap=i, feedback=False) for i in k) > 0.1


@pytest.mark.parametrize(
    ("see", "use"),
    [
        (lambda scores: scores - 0.5, Use.best_of(101, cap=101, feedback=True)),
        (lambda scores: np.round(scores / 0.02) - 25, Use.scores(100, step=0.02)),
        (lambda scores: (scores > 0.5) - 0.5, Use.decisions(100, 50, cap=(100, 100))),
    ],
    ids=["exact", "rounded", "yes or no"],
)
def test_coverage_under_boosting(see, use):
    # Labels are coin tosses, so every model's true accuracy is 1/2. Guesses vote by their scores.
    rng, n, counts = np.random.default_rng(0), 1000, []
    for _ in range(200):
        right = rng.choice([-1, 1], (100, n))
        vote = see((right > 0).mean(axis=1)) @ right + rng.normal(0, 1e-9, n)
        counts.append((vote > 0).sum())
    assert (lower_ends(n, use)[counts] > 0.5).mean() <= 0.05
    assert (lower_ends(n, Use.best_of(101, cap=101, feedback=False))[counts] > 0.5).mean() > 0.8


def test_coverage_under_hill_climbing_that_stops_when_ahead():
    # Flip one block of guesses at a time, and keep the flip on a yes. The truth stays at 1/2.
    rng, runs, blocks, size = np.random.default_rng(0), 250, 20, 25
    before = rng.binomial(size, 0.5, (runs, blocks))
    yes = size - before > before
    counts = before.sum(axis=1, keepdims=True) + np.cumsum(yes * (size - 2 * before), axis=1)
    price = np.vectorize(lambda t, j: Use.decisions(t, j, cap=None).price(blocks * size))
    spent = price(np.arange(1, blocks + 1), yes.cumsum(axis=1))

    def ever_fooled(nats):
        lower = lib.certified_interval(counts, blocks * size, nats)[0]
        return (lower > 0.5).any(axis=1).mean()

    assert ever_fooled(spent) <= 0.05
    assert ever_fooled(np.log(np.arange(2, blocks + 2))) > 0.5


def test_an_untouched_test_set_gives_the_textbook_interval():
    claim = lib.remaining_claim(90, 100, [], delta=0.1)
    expected = tuple(stats.binomtest(90, 100).proportion_ci(0.9))
    assert (claim.lower, claim.upper) == pytest.approx(expected)
    assert claim.fresh_labels == 100
    assert "With 90% confidence, the true accuracy is between 83.62% and 94.48%" in str(claim)


def test_fresh_labels_would_certify_as_much():
    claim = lib.remaining_claim(9000, 10_000, Use.decisions(100, 5, cap=None))
    rows = round(claim.fresh_labels, -1)
    fresh = stats.binomtest(rows * 9 // 10, rows).proportion_ci(0.95)
    assert fresh.low == pytest.approx(claim.lower, abs=2e-4)


def test_it_says_when_nothing_useful_is_left():
    use = Use.scores(10, step=None)
    assert lib.remaining_claim(900, 1000, use).useful
    claim = lib.remaining_claim(900, 1000, use, baseline=0.85)
    assert not claim.useful
    assert "Nothing useful" in str(claim)
    assert use.hypothesis in claim.hypotheses


def test_the_cheap_case_is_never_a_default():
    with pytest.raises(TypeError, match="'cap' and 'feedback'"):
        Use.best_of(10)
    with pytest.raises(TypeError, match="'cap' and 'feedback'"):
        Use.early_stopping(10)
    with pytest.raises(TypeError, match="'cap'"):
        Use.decisions(10, 2)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Use.best_of(10, cap=5, feedback=False), "overran the cap"),
        (lambda: Use.best_of(1, cap=True, feedback=False), "number of models"),
        (lambda: Use.best_of(10, cap=None, feedback=None), "feedback must be"),
        (lambda: Use.decisions(10, 3, cap=(10, 2)), "3 yeses overran"),
        (lambda: Use.decisions(10, 3, cap=10), "pair"),
        (lambda: Use.decisions(10, 11, cap=None), "more than the 10 queries"),
        (lambda: Use.scores(10, step=0), "step"),
        (lambda: Use.other(-1), "leakage"),
        (lambda: lib.remaining_claim(0.9, 1000, []), "looks like an accuracy"),
        (lambda: lib.remaining_claim(900, 1000, 2.3), "uses must be"),
        (lambda: lib.remaining_claim(900, 1000, ""), "uses must be"),
        (lambda: lib.remaining_claim(900, 1000, b""), "uses must be"),
        (lambda: lib.remaining_claim(9, 10, itertools.repeat(Use.other(1))), "too many uses"),
        (lambda: lib.remaining_claim(9e19, 1e20, []), "the limit is"),
        (lambda: lib.smallest_gain(10**12, **PLAN), "the limit is"),
        (lambda: lib.choose_method(10**12, goal="verdicts", **PLAN), "the limit is"),
        (lambda: lib.labels_needed(2, **PLAN), "gain must lie"),
        (lambda: lib.labels_needed(0.2, **PLAN), "cannot differ"),
        (lambda: lib.labels_needed(1e-7, **PLAN), "needs more than"),
        (lambda: lib.smallest_gain(1000, **PLAN, method="locked"), "method must be"),
        (lambda: lib.smallest_gain(1000, **PLAN | {"yeses": 0}), "at least 1"),
        (lambda: lib.choose_method(1000, goal="both", **PLAN), "goal must be"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_step_in_percent_is_refused():
    with pytest.raises(ValueError, match="pass 0.01"):
        lib.Use.scores(25, step=1)


@pytest.mark.parametrize("bits", [0.1, 1, 5, 300, 700, 1490, 5000])
def test_the_wins_needed_are_exact(bits):
    def by_counting(counted):
        ways, wins = 0, counted + 1
        while math.log2(ways + math.comb(counted, wins - 1)) - counted <= -bits - 1e-6:
            ways, wins = ways + math.comb(counted, wins - 1), wins - 1
        return wins

    counts = [1, 2, 7, 301, 701, 720, 1500]
    found = _power.wins_needed(np.array(counts, float), -(bits + 1e-6) * math.log(2))
    assert found.tolist() == [by_counting(counted) for counted in counts]


@pytest.mark.parametrize(
    ("gain", "disagreement", "log_level"),
    [(0.002, 0.1, -25), (0.01, 1, -3), (0.3, 0.3, -40), (0.05, 0.06, -700), (0.01, 0.5, -0.5)],
)
@pytest.mark.parametrize("power", [0.01, 0.8, 0.999])
def test_the_searchs_shortcuts_agree_with_the_exact_power(gain, disagreement, log_level, power):
    reaches = _power.reaches_power(power, gain, disagreement, log_level)
    turn = bisect.bisect_left(range(10**7), True, lo=1, key=reaches)
    for n in {1, 2, *(max(1, round(turn * x)) for x in np.geomspace(0.7, 1.4, 41)), turn + 1}:
        assert reaches(n) == (_power.sign_test_power(n, disagreement, log_level)(gain) >= power)


@pytest.mark.parametrize("questions", [10, 10_000, 50_000, 99_000, 10**6])
def test_more_questions_do_not_mean_more_work(questions, monkeypatch):
    calls, tail = [], _power.binomial.log_tail
    monkeypatch.setattr(
        _power.binomial, "log_tail", lambda *case: calls.append(case) or tail(*case)
    )
    lib.smallest_gain(10**6, **PLAN | {"questions": questions, "method": "one bit each"})
    assert 2 <= len(calls) <= 6


@pytest.mark.parametrize("step", ["0.03", "0.01", "0.07", "0.3", "0.4"])
def test_a_seen_score_is_priced_for_any_rounding_and_a_holdouts_for_its_own(step):
    def answers(rounding):
        return len({rounding(Fraction(right, 1000) / Fraction(step)) for right in range(1001)})

    holdout = lib.Holdout([0, 1] * 500, classes=[0, 1], ledger=":memory:")
    holdout.score([0] * 1000, float(step))
    assert holdout.spent == math.log(answers(lambda steps: math.floor(steps + Fraction(1, 2))))
    dearest = max(map(answers, (math.floor, math.ceil, round)))
    assert Use.scores(1, step=float(step)).price(1000) == math.log(dearest) >= holdout.spent


def test_the_finest_step_pays_for_every_float():
    assert 64 * math.log(2) < Use.scores(1, step=5e-324).price(1000) < math.inf


def test_more_questions_than_an_integer_type_holds():
    # With no yes, the forecaster's chance of the path is C(2t, t) / 4^t, about 1 / √(πt).
    assert Use.decisions(10**30, 0, cap=None).price(1) == pytest.approx(
        math.log(math.pi * 1e30) / 2
    )


def test_the_plan_pays_what_a_holdout_charges_for_not_failing():
    labels, plan = np.arange(4000) % 2, {"questions": 20, "yeses": 1, "disagreement": 0.1}
    holdouts = [lib.Holdout(labels, classes=[0, 1], ledger=":memory:") for _ in range(2)]
    for holdout, where in zip(holdouts, [None, labels >= 0], strict=True):
        for model in [1 - labels] * 19 + [labels]:
            holdout.passes(model, 0.5, where=where)
    delta = 0.05 * math.exp(holdouts[0].spent - holdouts[1].spent)
    gain = lib.smallest_gain(4000, **plan, can_fail=True)
    assert gain == lib.smallest_gain(4000, **plan, delta=delta) > lib.smallest_gain(4000, **plan)
    assert lib.labels_needed(0.05, **plan, can_fail=True) == lib.labels_needed(
        0.05, **plan, delta=delta
    )
    assert lib.choose_method(4000, goal="verdicts", **plan, can_fail=True).figures["ledger"] == gain
    drops = [
        lib.choose_method(4000, goal="final number", **plan, **more).figures["ledger"]
        for more in ({"can_fail": True}, {"delta": delta})
    ]
    assert drops[0] == pytest.approx(drops[1])
