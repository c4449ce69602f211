"""The leaderboard against one test at a time, exact coverage, and input as people hold it."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lib
from lib.reuse._leaderboard import _inflation, _pairs

FIELDS = "means", "lower", "upper", "best_rank", "worst_rank"


def board(scores, **settings):
    return lib.leaderboard(scores, rng=np.random.default_rng(0), **settings)


def similar(n, k, spread, seed=0):
    rng = np.random.default_rng(seed)
    merit = rng.normal(size=(n, 1)) + rng.normal(size=(n, k)) + np.linspace(0, spread, k)
    return 1 / (1 + np.exp(-merit))


def assert_same(one, other):
    for field in (*FIELDS, "inflation"):
        np.testing.assert_allclose(getattr(one, field), getattr(other, field), atol=1e-9)


def assert_follows_from(p, found, delta):
    k = len(p)
    beats = p <= delta / (k * (k - 1))
    assert found.best_rank.tolist() == [1 + sum(beats[:, i]) for i in range(k)]
    assert found.worst_rank.tolist() == [k - sum(beats[i]) for i in range(k)]
    assert found.contenders == [i for i in range(k) if min(p[:, i]) > delta / (k - 1)]


@pytest.fixture
def no_bootstrap(monkeypatch):
    monkeypatch.setattr(_inflation, "_RESAMPLES", 1)


@pytest.mark.parametrize("seed", range(4))
def test_right_and_wrong_get_scipys_exact_tests(seed):
    right = similar(150, 8, 1.5, seed) > 0.5
    found, p = board(right), np.ones((8, 8))
    for i, j in itertools.permutations(range(8), 2):
        wins, disputed = sum(right[:, i] > right[:, j]), sum(right[:, i] != right[:, j])
        p[i, j] = stats.binom.sf(wins - 1, disputed, 0.5)
    assert_follows_from(p, found, 0.05)
    assert 0 < len(found.contenders) < 8 and found.best_rank.max() > 1
    ends = [stats.binomtest(count, 150).proportion_ci(1 - 0.05 / 8) for count in right.sum(axis=0)]
    np.testing.assert_allclose(np.transpose([found.lower, found.upper]), ends, atol=1e-8)


@pytest.mark.parametrize(
    ("n", "k", "delta"), [(1, 3, 0.05), (5, 2, 0.7), (60, 7, 0.05), (60, 3, 0.75), (400, 9, 0.2)]
)
@pytest.mark.parametrize("levels", [1, 4, 10**9])
def test_the_shortcuts_agree_with_testing_every_ordered_pair(n, k, delta, levels, no_bootstrap):
    stars = 1 + 4 * np.round(similar(n, k, 1.5) * levels) / levels
    found = board(stars, low=1, high=5, delta=delta)
    log_p = [[lib.log_p_value(one - other, 0, low=-4) for other in stars.T] for one in stars.T]
    assert_follows_from(np.exp(log_p), found, delta)
    ends = [lib.certified_mean(column, delta=delta / k, low=1, high=5) for column in stars.T]
    np.testing.assert_allclose(np.transpose([found.lower, found.upper]), ends, atol=1e-6)


@pytest.mark.parametrize("n", [1, 2, 5, 30, 200, 3000])
def test_the_cheap_bounds_enclose_the_p_value(n):
    rng = np.random.default_rng(n)
    rows = [np.zeros(n), np.ones(n), -np.ones(n)]
    for _ in range(60):
        shapes = 10 ** rng.uniform(-2, 1.5, 4)
        row = rng.beta(*shapes[:2], n) - rng.beta(*shapes[2:], n)
        rows += [row, row.round(), np.abs(row), row / 100]
    exact = np.array([lib.log_p_value(row, 0, low=-1) for row in rows])
    lower, upper = _pairs.log_p_bounds(np.array(rows))
    assert (lower + 0.2 <= exact).all() and (exact + 0.2 <= upper).all()  # with room for rounding


def test_the_bounds_settle_most_pairs_and_change_no_verdict(monkeypatch, no_bootstrap):
    scores, calls = similar(200, 40, 2), []
    monkeypatch.setattr(
        _pairs, "log_p_value", lambda *a, **k: calls.append(1) or lib.log_p_value(*a, **k)
    )
    found = board(scores)
    log_p = [[lib.log_p_value(one - other, 0, low=-1) for other in scores.T] for one in scores.T]
    assert_follows_from(np.exp(log_p), found, 0.05)
    assert 0 < len(calls) < 40 * 39 / 2 / 10


def test_a_candidate_that_is_behind_has_a_p_value_above_one_over_e():
    rng = np.random.default_rng(0)
    for n in rng.integers(1, 30, 200):
        differences = rng.beta(0.1, 0.1, n) - rng.beta(1, 20, n)
        differences *= -np.sign(differences.sum())
        assert lib.log_p_value(differences, 0, low=-1) >= -1


@pytest.mark.parametrize(
    ("rows", "chances"),
    [
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], [1 / 3, 1 / 3, 1 / 3]),
        ([[1, 0, 0], [0, 1, 1], [1, 1, 0]], [0.3, 0.5, 0.2]),
        # The first is a little ahead on most rows, and yet no better than the second.
        ([[0.7, 0.6, 0.1], [0.0, 0.9, 0.3]], [0.9, 0.1]),
    ],
)
def test_coverage_over_every_possible_table(rows, chances, no_bootstrap):
    rows, n, delta = np.array(rows), 12, 0.3
    truth = (chances @ rows).round(12)
    above, below = (truth > truth[:, None]).sum(axis=1), (truth < truth[:, None]).sum(axis=1)
    intervals, ranks, dropped = 0, 0, np.zeros(3)
    for drawn in itertools.combinations_with_replacement(range(len(rows)), n):
        chance = stats.multinomial.pmf(np.bincount(drawn, minlength=len(rows)), n, chances)
        found = board(rows[list(drawn)], delta=delta)
        intervals += chance * any((truth < found.lower) | (truth > found.upper))
        ranks += chance * any((found.best_rank > 1 + above) | (found.worst_rank < 3 - below))
        dropped += chance * ~np.isin(range(3), found.contenders)
    assert 0 < intervals <= delta and ranks <= delta and dropped[above == 0].max() <= delta


def test_inflation_is_the_mean_over_every_resample(monkeypatch):
    monkeypatch.setattr(_inflation, "_RESAMPLES", 20_000)
    scores = np.array([[0.9, 0.13, 0.5], [0.2, 0.81, 0.47], [0.6, 0.52, 0.05], [0.31, 0.4, 0.77]])
    resampled = scores[list(itertools.product(range(4), repeat=4))].mean(axis=1)
    exact = np.mean(resampled.max(axis=1) - scores.mean(axis=0)[resampled.argmax(axis=1)])
    assert board(scores).inflation == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_resampling_the_distinct_rows_gives_that_mean_too(monkeypatch, higher_is_better):
    monkeypatch.setattr(_inflation, "_RESAMPLES", 40_000)
    monkeypatch.setattr(_inflation, "_MANY_ROWS", 0)
    scores = np.array([[1, 0, 0], [1, 0, 0], [0, 1, 1], [0, 1, 0], [1, 1, 0]])
    merits = scores if higher_is_better else -scores
    resampled = merits[list(itertools.product(range(5), repeat=5))].mean(axis=1)
    exact = np.mean(resampled.max(axis=1) - merits.mean(axis=0)[resampled.argmax(axis=1)])
    found = board(1 + 4 * scores, low=1, high=5, higher_is_better=higher_is_better)
    assert found.inflation / 4 == pytest.approx(exact, abs=0.005)


def test_inflation_among_independent_equals_is_about_seven_tenths_of_the_truth():
    n, k, rng = 100, 10, np.random.default_rng(0)
    expected_top = (1 - stats.binom.cdf(range(n), n, 0.5) ** k).sum() / n
    found = [board(rng.random((n, k)) < 0.5).inflation for _ in range(30)]
    assert np.mean(found) / (expected_top - 0.5) == pytest.approx(0.5**0.5, abs=0.12)


def test_with_nothing_to_choose_nothing_is_inflated():
    column = similar(50, 1, 0)
    alone, copies = board(column), board(np.tile(column, 3))
    assert alone.inflation == copies.inflation == board([[1, 0]] * 9).inflation == 0
    assert (alone.contenders, alone.worst_rank.tolist()) == ([0], [1])
    assert (copies.contenders, copies.worst_rank.tolist()) == ([0, 1, 2], [3, 3, 3])


def test_a_cluster_is_one_row_with_its_mean():
    scores = pd.DataFrame(similar(90, 3, 2) > 0.5, index=range(100, 190))
    person = pd.Series(np.random.default_rng(1).integers(30, size=90), scores.index)
    expected = board(scores.groupby(person, sort=False).mean())
    for clusters in (
        person,
        person.iloc[::-1],
        person.astype(str).astype("category"),
        person.astype("Int64"),
        person.tolist(),
        [divmod(number, 7) for number in person],
        pd.DataFrame({"site": person // 7, "bed": person % 7}),
    ):
        assert_same(board(scores, clusters=clusters, per_cluster=True), expected)
    assert f"on {person.nunique()} clusters" in repr(
        board(scores, clusters=person, per_cluster=True)
    )
    assert board([[0], [1]], clusters=[1, "1"]).n == 2
    assert board([[0.1]] * 3, high=0.1, clusters=[0, 0, 0]).means == [0.1]


def test_every_container_gives_the_same_board():
    right = (similar(40, 3, 3) > 0.5).astype(int)
    frame = pd.DataFrame(right, columns=list("abc"), index=[f"item {i}" for i in range(40)])
    named = [
        frame.astype(kind) for kind in (bool, "boolean", "Int8", "Float32", "category", object)
    ]
    named += [frame.to_dict("list"), dict(frame) | {"b": frame["b"].iloc[::-1]}]
    named += [frame.map(Decimal), frame.map(Fraction), [row for _, row in frame.iterrows()]]
    for scores in [*named, right.tolist(), right.astype(np.uint8), np.ma.array(right)]:
        assert_same(board(scores), board(right))
    for scores in named:
        assert board(scores).contenders == ["abc"[i] for i in board(right).contenders]


def test_a_holdout_and_a_leaderboard_find_the_same_clusters():
    person = np.arange(12) // 3
    for clusters in person, person[:, None], pd.DataFrame({"a": person}), [1, 1.0, "1", 2] * 3:
        design = {"clusters": clusters, "per_cluster": True}
        holdout = lib.Holdout(range(12), ledger=":memory:", **design)
        assert f"of {board(np.ones((12, 1)), **design).n} clusters" in repr(holdout)


def test_long_names_that_begin_alike_are_still_two_candidates():
    first, second = "a" * 80 + "1", "a" * 80 + "2"
    assert board({first: [1, 1], second: [0, 1]}).means.tolist() == [1, 0.5]
    with pytest.raises(ValueError, match="may not line up"):
        board({first: pd.Series(0, ["x", "y"]), second: pd.Series(0, ["v", "w"])})


def test_a_negated_loss_is_ranked_lowest_first():
    loss = 10 * similar(300, 2, 3)
    found = board(-loss, low=-10, high=0)
    assert found.contenders == [0] and found.best_rank.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("value", "kind", "fault"),
    [
        (math.nan, float, "is missing"),
        (None, object, "is missing"),
        (pd.NA, "Float64", "is missing"),
        (pd.NA, "boolean", "is missing"),
        (1.5, float, r"is 1.5, outside \[0.0, 1.0\]"),
        (-math.inf, float, "is -inf, outside"),
        ("0.5", object, "is '0.5', which is not a real number"),
    ],
)
def test_a_bad_score_is_refused_by_row_and_candidate(value, kind, fault):
    column = pd.Series([1, value, 0], list("xyz"), kind)
    with pytest.raises(ValueError, match=rf"candidate 'b' in row 'y' \(position 1\) {fault}"):
        board(pd.DataFrame({"a": 0, "b": column}))
    with pytest.raises(ValueError, match=f"candidate 1 in row 2 {fault}"):
        board([[0, 1], [1, 1], [1, value]])


@pytest.mark.parametrize(
    ("scores", "settings", "message"),
    [
        (np.ma.masked_equal([[0, 1], [9, 1]], 9), {}, "candidate 0 in row 1 is missing"),
        ([0, 1, 1], {}, "a column for each candidate"),
        ([[0, 1], [1]], {}, "ragged"),
        ({"a": [0, 1], "b": [1]}, {}, "same examples"),
        ({"a": pd.Series(0, ["x", "y"]), "b": pd.Series(0, ["x", "z"])}, {}, "partly agree"),
        ({"a": pd.Series(0, ["x", "y"]), "b": pd.Series(0, ["v", "w"])}, {}, "may not line up"),
        ({"a": 0.9, "b": 0.8}, {}, "one score for each row"),
        (np.empty((0, 2)), {}, "one score for each row"),
        ({}, {}, "0 columns"),
        (np.zeros((3, 2001)), {}, "transposed"),
        (pd.DataFrame([[0, 1]], columns=["a", "a"]), {}, "two candidates are named 'a'"),
        ([[0], [1]], {"low": 1}, "low must be below high"),
        ([[0], [1]], {"high": math.inf}, "high must lie"),
        ([[0], [1]], {"delta": 0}, "delta must lie"),
        ([[0], [1]], {"clusters": [1]}, "length 1"),
        ([[0], [1]], {"clusters": "stem"}, "cluster of each row"),
        ([[0], [1]], {"clusters": [1, None]}, "missing at position 1"),
        ([[0], [1]], {"clusters": pd.Series([1, pd.NA], dtype="Int8")}, "missing at position 1"),
        ([[0], [1]], {"clusters": [{}, {}]}, "one number or one text"),
    ],
)
def test_bad_input_names_its_cause(scores, settings, message):
    with pytest.raises(ValueError, match=message):
        board(scores, **settings)


def test_the_frame_has_every_candidate_from_the_highest_down():
    found = board(similar(200, 14, 2))
    frame = found.to_frame()
    assert frame["mean"].is_monotonic_decreasing
    np.testing.assert_array_equal(frame.sort_index().T[:5], [getattr(found, f) for f in FIELDS])
    assert sorted(frame.index[frame["contender"]]) == found.contenders


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_the_printed_table_is_short_and_rounds_outwards(scale):
    found = board(scale * similar(200, 14, 2), high=scale)
    lines = repr(found).splitlines()
    assert repr(found).isascii() and lines[16].startswith("And 4 more")
    for name, _, lower, _, upper, *_ in map(str.split, lines[6:16]):
        assert 0 <= found.lower[int(name)] - float(lower) < scale / 100
        assert 0 <= float(upper) - found.upper[int(name)] < scale / 100


def test_a_browser_gets_each_sentence_unbroken():
    sentences = board({"a": [1], "b": [0]})._repr_html_().split("</p>")[0].split("<br>")
    assert len(sentences) == 3 and all(sentence.endswith(".") for sentence in sentences)


def test_names_stay_text_on_one_line_and_apart():
    long = "a" * 40
    found = board(
        dict.fromkeys(["<script>&", "two\nlines", f"{long}1{long}", f"{long}2{long}"], [1])
    )
    assert "&lt;script&gt;&amp;" in found._repr_html_() and "<script>" not in found._repr_html_()
    rows = repr(found).splitlines()[6:-1]
    assert len(set(rows)) == len(rows) == 4 and max(map(len, rows)) < 80
