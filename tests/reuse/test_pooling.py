"""With clusters, the caller says what is claimed."""

import math

import numpy as np
import pandas as pd
import pytest
from benchmarks.validity import METRICS, POPULATION
from sklearn import metrics

from lib import Holdout, Metric, leaderboard, log_p_value, read_ledger

RECALL = Metric.recall(1)


def holdout_of(labels, **options):
    return Holdout(labels, **{"classes": [0, 1], "ledger": ":memory:", **options})


def board(scores, **options):
    return leaderboard(scores, rng=np.random.default_rng(0), **options)


@pytest.fixture(scope="module")
def customers():
    """One in twenty has 50 rows. The new model is better on the others, and far worse on those."""
    rng, sizes = np.random.default_rng(0), np.where(np.arange(5000) % 20, 1, 50)
    table = pd.DataFrame({"customer": np.repeat(range(5000), sizes)})
    heavy, luck = sizes[table.customer] > 1, rng.random((3, len(table)))
    return table.assign(
        label=luck[0] < 0.3,
        old=luck[1] < np.where(heavy, 0.85, 0.75),
        new=luck[2] < np.where(heavy, 0.35, 0.95),
    )


def test_a_fall_in_recall_gets_a_yes_only_from_one_who_asked_for_the_other_reading(customers):
    c = customers
    assert metrics.recall_score(c.label, c.new) < metrics.recall_score(c.label, c.old) - 0.25
    unsaid, pooled, each = (
        holdout_of(c.label, clusters=c.customer, **reading)
        for reading in ({}, {"pool_up_to": 50}, {"per_cluster": True})
    )
    with pytest.raises(ValueError, match="pool_up_to=M.*per_cluster=True"):
        unsaid.beats(c.new, c.old, metric=RECALL)
    assert unsaid.history == [] and each.beats(c.new, c.old, metric=RECALL)
    assert not pooled.beats(c.new, c.old, metric=RECALL) and pooled.beats(
        c.old, c.new, metric=RECALL
    )
    certificate = pooled.certify(c.new, metric=RECALL)
    assert certificate.value == pytest.approx(metrics.recall_score(c.label, c.new))
    assert "pooled over examples, up to 50 a cluster" in certificate.about


def test_the_leaderboard_has_the_same_two_readings(customers):
    scores, clusters = customers[["old", "new"]], customers.customer
    with pytest.raises(ValueError, match="pool_up_to=M.*per_cluster=True"):
        board(scores, clusters=clusters)
    assert board(scores, clusters=clusters, per_cluster=True).contenders == ["new"]
    pooled = board(scores, clusters=clusters, pool_up_to=50)
    assert pooled.contenders == ["old"] and pooled.means == pytest.approx(scores.mean())
    assert "counts as at most 50" in repr(pooled) and pooled.n == 5000


@pytest.mark.parametrize("size", [1, 2])
@pytest.mark.parametrize("subgroup", [False, True])
@pytest.mark.parametrize("name", METRICS)
def test_equal_clusters_are_refused_just_where_the_readings_differ(name, subgroup, size):
    table, (metric, takes_classes, _) = POPULATION[:120], METRICS[name]
    model = table.new > 0.5 if takes_classes else table.new

    def value(**reading):
        holdout = holdout_of(table.label, clusters=np.arange(120) // size, **reading)
        return holdout.certify(model, metric=metric, where=table.inside if subgroup else None).value

    if value(pool_up_to=size) == pytest.approx(value(per_cluster=True), abs=1e-12):
        assert value() == value(per_cluster=True)
    else:
        with pytest.raises(ValueError, match="two readings"):
            value()


@pytest.mark.parametrize("name", [name for name in METRICS if name != "AUC"])
def test_with_one_row_a_cluster_pooling_changes_nothing(name):
    table, (metric, takes_classes, _) = POPULATION, METRICS[name]
    model = table.new > 0.5 if takes_classes else table.new
    plain, pooled = (
        holdout_of(table.label, already_spent=2, **design).certify(model, metric=metric)
        for design in ({}, {"clusters": range(len(table)), "pool_up_to": 1})
    )
    assert pooled.value == pytest.approx(plain.value)
    assert (pooled.lower, pooled.upper) == pytest.approx((plain.lower, plain.upper), abs=1e-6)


@pytest.mark.parametrize("spent", [0, 5, 2000])
def test_the_pooled_interval_ends_where_the_test_turns(customers, spent):
    c, most = customers, 20
    holdout = holdout_of(c.label, clusters=c.customer, pool_up_to=most, already_spent=spent)
    certificate = holdout.certify(c.new, metric=Metric.precision(1))
    sums = pd.DataFrame({"u": c.label & c.new, "v": c.new}).groupby(c.customer).sum()
    u, v = (sums.T * np.minimum(1, most / c.groupby("customer").size())).to_numpy()
    level = math.log(0.025) - spent
    above = lambda r: log_p_value(u - r * v, 0, low=-most * r)  # noqa: E731
    below = lambda r: log_p_value(r * v - u, 0, low=most * (r - 1))  # noqa: E731
    assert above(certificate.lower) <= level < above(certificate.lower + 1e-6)
    assert below(certificate.upper) <= level < below(min(1, certificate.upper) - 1e-6)


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_a_pooled_leaderboard_follows_from_one_test_at_a_time(higher_is_better):
    rng = np.random.default_rng(0)
    clusters, most = rng.integers(300, size=900), 4
    stars = pd.DataFrame(1 + rng.binomial(4, [0.4, 0.5, 0.52, 0.7], size=(900, 4)))
    found = board(
        stars, low=1, high=5, clusters=clusters, pool_up_to=most, higher_is_better=higher_is_better
    )
    weights = stars.groupby(clusters).size().clip(upper=most).to_numpy()
    sums = (1 if higher_is_better else -1) * stars.groupby(clusters).mean().to_numpy().T * weights
    p = np.exp([[log_p_value(a - b, 0, low=-4 * most) for b in sums] for a in sums])
    assert found.best_rank.tolist() == (1 + (p <= 0.05 / 12).sum(axis=0)).tolist()
    assert found.contenders == [3 if higher_is_better else 0]
    for column in stars:
        design = {"clusters": clusters, "pool_up_to": most, "delta": 0.05 / 4 * 8 / 7}
        alone = Holdout(range(900), ledger=":memory:", **design)
        certificate = alone.certify(stars[column], metric=Metric.given(1, 5))
        ours = found.means[column], found.lower[column], found.upper[column]
        assert ours == pytest.approx((certificate.value, certificate.lower, certificate.upper))


def test_pooled_inflation_is_the_mean_over_every_resample_of_clusters():
    scores, clusters = np.array([[1, 0], [1, 0], [0, 0.3], [0, 1], [0.2, 0.5]]), [0, 0, 0, 1, 2]
    rows = [[0, 1, 2], [3], [4]]
    resampled = np.array(
        [scores[sum((rows[c] for c in d), [])].mean(0) for d in np.ndindex(3, 3, 3)]
    )
    exact = np.mean(resampled.max(axis=1) - scores.mean(axis=0)[resampled.argmax(axis=1)])
    found = [
        leaderboard(scores, clusters=clusters, pool_up_to=3, rng=np.random.default_rng(seed))
        for seed in range(10)
    ]
    leader_luck = resampled[:, 0].mean() - scores[:, 0].mean()  # a ratio's own small bias
    assert np.mean([each.inflation for each in found]) == pytest.approx(
        exact - leader_luck, abs=0.01
    )


def test_a_pooled_difference_may_round_to_just_below_its_floor():
    clusters, right = np.r_[np.zeros(25), 1:101], np.r_[np.zeros(25), np.ones(100)]
    assert board({"a": right, "b": 1 - right}, clusters=clusters, pool_up_to=7).contenders == ["a"]


def test_each_question_keeps_its_reading(tmp_path, customers):
    c, path = customers, tmp_path / "a"
    opened = lambda **more: holdout_of(c.label, clusters=c.customer, ledger=path, **more)  # noqa: E731
    assert opened(create=True, per_cluster=True).beats(c.new, c.old, "each", metric=RECALL)
    assert not opened(pool_up_to=50).beats(c.new, c.old, "all", metric=RECALL)
    for name, reading in ("each", {"pool_up_to": 50}), ("all", {"pool_up_to": 9}), ("all", {}):
        with pytest.raises(ValueError, match="differs from this one in its pool_up_to"):
            opened(**reading).beats(c.new, c.old, name, metric=RECALL)
    assert read_ledger(path).questions == [
        "beats: recall of class 1, averaged over clusters",
        "beats: recall of class 1, pooled over examples, up to 50 a cluster",
    ]


@pytest.mark.parametrize("ids", [False, True])
def test_the_number_of_clustered_rows_shows_only_with_the_certificate(tmp_path, ids):
    labels, clusters = pd.Series(np.arange(777) % 2).rename_axis("id"), np.arange(777) // 10
    design = {"clusters": clusters, "pool_up_to": 10, "ids": labels.index if ids else None}
    holdout, retired = (
        holdout_of(labels, ledger=tmp_path / n, create=True, **design) for n in "ab"
    )
    holdout.passes(labels, 0.5), retired.retire()
    shown = [repr(holdout), holdout._repr_html_(), repr(retired), repr(holdout.history[0][:5])]
    shown += [repr(read_ledger(tmp_path / name)) for name in "ab"]
    other = {"clusters": clusters[1:], "ids": labels.index[1:] if ids else None}
    for slip in (
        lambda: holdout.passes(labels[1:], 0.5),
        lambda: holdout_of(labels[1:], ledger=tmp_path / "a", **other),
    ):
        with pytest.raises(ValueError) as refusal:
            slip()
        shown.append(str(refusal.value).replace(str(tmp_path), ""))
    assert "777" not in " ".join(shown) and "78 clusters" in shown[0]
    assert (read_ledger(tmp_path / "a").n, read_ledger(tmp_path / "a").clusters) == (None, 78)
    assert holdout.certify(labels).n == read_ledger(tmp_path / "a").n == 777


@pytest.mark.parametrize("missing", [math.nan, None, pd.NA, pd.NaT])
@pytest.mark.parametrize(
    "hold",
    [
        list,
        pd.Series,
        pd.DataFrame,
        pd.MultiIndex.from_tuples,
        lambda pairs: np.array(pairs, object),
    ],
)
def test_a_missing_part_of_a_cluster_is_refused_in_every_container(hold, missing):
    whole, broken = hold([("north", 1), ("south", 1)]), hold([("north", 1), ("south", missing)])
    assert "2 clusters" in repr(holdout_of([0, 1], clusters=whole))
    for use in (
        lambda: holdout_of([0, 1], clusters=broken),
        lambda: holdout_of([0, 1], groups=broken),
        lambda: board([[0], [1]], clusters=broken),
    ):
        with pytest.raises(ValueError, match="missing"):
            use()
