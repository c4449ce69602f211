"""What each metric measures, how its claims are tested, and what is refused."""

import math

import numpy as np
import pandas as pd
import pytest
from benchmarks.validity import DESIGNS, METRICS, POPULATION, reading, true_value
from scipy import stats
from sklearn import metrics

from lib import Holdout, Metric, Use, certified_mean, log_p_value

LABELS = np.arange(200) % 2
SCORES = np.random.default_rng(0).random(200)
UNIT = {"low": 0, "high": 1, "higher_is_better": True}
GIVEN, ERROR = Metric.given(), Metric.absolute_error(1)


def holdout_of(labels=LABELS, **options):
    return Holdout(labels, **{"classes": [0, 1], "ledger": ":memory:", **options})


def turns_at(log_p, ask, labels=LABELS, can_fail=False, **options):
    """Is the answer yes at a level just above this p-value, and no just below it?"""
    spent = math.log(0.05 / 2 * (7 / 8 if can_fail else 1)) - log_p
    answers = [ask(holdout_of(labels, already_spent=spent + s, **options)) for s in (-1e-6, 1e-6)]
    return answers == [True, False]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name", METRICS)
def test_the_value_is_scikit_learns(name, design):
    table, (metric, takes_classes, _) = POPULATION, METRICS[name]
    scores = table.new.round(1)  # with ties
    clusters = table.person if "clusters" in design else None
    holdout = holdout_of(table.label, clusters=clusters, **reading(design))
    model = scores > 0.5 if takes_classes else scores
    about = {"metric": metric, "where": table.inside if "subgroup" in design else None}
    expected = true_value(table.assign(new=scores), name, design, "new")
    assert abs(holdout.score(model, 0.01, **about) - expected) <= 0.005 + 1e-12
    certificate = holdout.certify(model, **about)
    assert certificate.value == pytest.approx(expected, abs=1e-12)
    assert certificate.lower < expected < certificate.upper
    assert certificate.metric == (metric.name if metric else "accuracy")
    assert ("cluster" in certificate.about) == ("clusters" in design)
    assert ("subgroup" in certificate.about) == ("subgroup" in design)
    assert ("30 clusters are independent" in repr(certificate)) == ("clusters" in design)
    if metric and design == "rows":
        assert metric(table.label, model) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("metric", "counted", "to_share"),
    [
        (Metric.recall(1), 100, lambda value: value),
        (Metric.precision(1), 105, lambda value: value),
        (Metric.f1(1), 115, lambda value: value / (2 - value)),
    ],
)
def test_recall_precision_and_f1_get_binomial_tests_and_limits(metric, counted, to_share):
    rows = np.arange(200)
    model = np.where(LABELS, rows >= 20, rows < 30)  # 90 hits, 10 misses and 15 false alarms
    log_p = stats.binom.logsf(89, counted, to_share(0.7))
    assert turns_at(log_p, lambda holdout: holdout.passes(model, 0.7, metric=metric))
    certificate = holdout_of().certify(model, metric=metric)
    ends = to_share(certificate.lower), to_share(certificate.upper)
    assert ends == pytest.approx(tuple(stats.binomtest(90, counted).proportion_ci()))


@pytest.mark.parametrize("margin", [-0.2, 0, 0.1])
def test_beats_tests_the_differences_less_the_margin(margin):
    new, old, inside = LABELS + SCORES / 4, LABELS + 3 * SCORES[::-1], np.arange(200) % 5 > 0
    gains = np.minimum(old - LABELS, 2) - (new - LABELS)
    about = {"metric": Metric.absolute_error(2), "margin": margin, "where": inside}
    ask = lambda holdout: holdout.beats(new, old, **about)  # noqa: E731
    assert turns_at(log_p_value(gains[inside], margin, low=-2), ask, can_fail=True)
    clusters = np.sqrt(np.arange(200) * 9).astype(int)
    means = pd.Series(gains[inside]).groupby(clusters[inside]).mean()
    design = {"clusters": clusters, "can_fail": True}
    assert turns_at(log_p_value(means, margin, low=-2), ask, per_cluster=True, **design)
    sizes = pd.Series(gains[inside]).groupby(clusters[inside]).size().clip(upper=3)
    log_p = log_p_value(sizes * (means - margin), 0, low=3 * (-2 - margin))
    assert turns_at(log_p, ask, pool_up_to=3, **design)


@pytest.mark.parametrize("margin", [-0.05, 0.05])
def test_beats_for_precision_holds_at_every_believable_value_of_the_old_model(margin):
    labels, rows = np.arange(2000) % 2, np.arange(2000)
    old, answers = labels | (rows < 700), []
    for alarms in range(440, 700, 10):
        new = labels | (rows < alarms)
        ends = stats.binomtest(1000, 1350).proportion_ci(1 - 0.025 / 2)
        values = [
            new * (labels - t - margin) - old * (labels - t) for t in np.linspace(*ends, num=5)
        ]
        p = np.exp([log_p_value(each, 0, low=-1 - max(margin, 0)) for each in values])
        assert p.max() <= p[0] + p[-1]
        answers.append(
            holdout_of(labels).beats(new, old, metric=Metric.precision(1), margin=margin)
        )
        assert answers[-1] == (p[0] + p[-1] <= 0.025 / 2)
    assert any(answers) and (margin < 0 or not all(answers))


def test_no_worse_by_a_margin_can_be_shown_for_the_same_model():
    assert turns_at(200 * math.log(0.95), lambda h: h.beats(LABELS, LABELS, margin=-0.05))
    holdout = holdout_of()
    holdout.beats(LABELS, LABELS, margin=-0.05), holdout.beats(LABELS, LABELS)
    assert [entry.parameter for entry in holdout.history] == [-0.05, None]


def test_where_lower_is_better_passing_means_below_the_bar():
    ask = lambda holdout: holdout.passes(LABELS + SCORES, 0.6, metric=ERROR)  # noqa: E731
    assert turns_at(log_p_value(-SCORES, -0.6, low=-1), ask)
    certificate = holdout_of(already_spent=3).certify(LABELS + SCORES, metric=ERROR)
    assert (certificate.lower, certificate.upper) == pytest.approx(certified_mean(SCORES, 3))


@pytest.mark.parametrize("positive", [0, 1])
def test_auc_has_a_hand_for_each_row_of_the_rarer_class(positive):
    labels = (np.arange(200) < 30).astype(int)
    perfect, auc = (labels == positive) + SCORES / 2, Metric.auc(positive)
    assert turns_at(30 * math.log(0.8), lambda h: h.passes(perfect, 0.8, metric=auc), labels)
    assert turns_at(30 * math.log(0.8), lambda h: h.passes(0 * SCORES, 0.4, metric=auc), labels)


def test_the_deal_comes_from_the_salt_and_is_the_same_for_both_models():
    def lower(seed):
        holdout = holdout_of(rng=np.random.default_rng(seed))
        return holdout.certify(SCORES + LABELS / 4, metric=Metric.auc(1)).lower

    assert lower(0) == lower(0) and len(set(map(lower, range(9)))) > 1
    same = lambda h: h.beats(SCORES, 2 * SCORES, metric=Metric.auc(1), margin=-0.1)  # noqa: E731
    assert turns_at(100 * math.log(0.9), same)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 5), (-0.33, 0.52)])
@pytest.mark.parametrize("step", [0.5, 0.3, 1 / 3, 0.1])
def test_a_score_costs_the_log_of_the_answers_in_its_range(low, high, step):
    holdout, metric = Holdout(["item"], ledger=":memory:"), Metric.given(low, high)
    answers = {holdout.score([x], step, metric=metric) for x in np.linspace(low, high, 45)}
    prices = [math.log(len(answers) * (t + 1) / (t + 7 / 8)) for t in range(45)]
    assert [entry.price for entry in holdout.history] == pytest.approx(prices)
    assert low <= min(answers) and max(answers) <= high


def test_only_plain_accuracy_has_at_most_one_answer_more_than_its_rows():
    holdout, clustered = holdout_of(), holdout_of(clusters=np.arange(200) // 4)
    for about in {}, {"where": LABELS}, {"metric": Metric.f1(1)}:
        holdout.score(LABELS, 1e-4, **about)
    clustered.score(LABELS, 1e-4)
    prices = [entry.price for entry in holdout.history + clustered.history]
    assert prices == pytest.approx(np.log([201, 10_001 * 8 / 7, 10_001, 10_001]))


@pytest.mark.parametrize("design", ["rows", "clusters", "pooled clusters"])
@pytest.mark.parametrize("name", ["recall", "precision", "F1", "AUC"])
def test_nothing_to_count_is_answered_and_charged(name, design):
    labels, metric = 0 * LABELS, METRICS[name][0]
    clusters = None if design == "rows" else np.arange(200) // 2
    holdout = holdout_of(labels, clusters=clusters, **reading(design))
    assert holdout.passes(labels, 0.01, metric=metric) is False
    assert holdout.beats(labels, labels, margin=-0.5, metric=metric) is False
    assert holdout.score(labels, 0.1, metric=metric) == 0
    assert all(entry.price > 0 for entry in holdout.history)
    certificate = holdout.certify(labels, metric=metric)
    assert (certificate.lower, certificate.upper) == (0, 1)


def test_a_function_sees_each_row_once_and_a_replay_or_refusal_calls_nothing():
    seen = []
    metric = Metric("any of", lambda y, p: seen.append((y, p)) or p in y, **UNIT)
    holdout = Holdout([["Paris", "paris"], ["Rome"]], ledger=":memory:", budget=2.5)
    for _ in range(2):
        holdout.passes(["paris", "Oslo"], 0.5, "a", metric=metric)
    with pytest.raises(ValueError, match="budget"):
        holdout.passes(["paris", "Rome"], 0.5, metric=metric)
    assert seen == [(("Paris", "paris"), "paris"), (("Rome",), "Oslo")]


def test_a_function_can_take_a_row_of_probabilities():
    loss = Metric("loss", lambda y, p: -math.log(p[y]), low=0, high=20, higher_is_better=False)
    table, holdout = np.c_[1 - SCORES, SCORES], holdout_of()
    for each in table, table.tolist(), pd.DataFrame(table), list(table):
        value = holdout.certify(each, "a", metric=loss).value
        assert value == pytest.approx(metrics.log_loss(LABELS, table))


def test_a_replay_must_match_the_margin_subgroup_and_metric():
    def own(name="own", **options):
        return Metric(name, lambda y, p: y == p, **UNIT | options)

    holdout = holdout_of()
    alike = [Metric.recall(1), Metric.recall(0), Metric.f1(1), None, ERROR, GIVEN, own()]
    alike += [
        Metric.absolute_error(2),
        own("given score"),
        own(high=2),
        own(higher_is_better=False),
    ]
    questions = [{"metric": metric} for metric in alike]
    questions += [{"margin": 0.1}, {"margin": -0.1}, {"where": LABELS}, {"where": 1 - LABELS}]
    for number, asked in enumerate(questions):
        answer = holdout.beats(LABELS, 1 - LABELS, str(number), **asked)
        assert holdout.beats(LABELS.astype(float), list(1 - LABELS), str(number), **asked) == answer
        for other in questions[:number]:
            with pytest.raises(
                ValueError, match="differs from this one in its (metric|margin|where)"
            ):
                holdout.beats(LABELS, 1 - LABELS, str(number), **other)
    assert len(holdout.history) == len(questions)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "f1"}, "must be a Metric"),
        ({"metric": Metric.f1}, "must be a Metric"),
        ({"metric": metrics.f1_score}, "must be a Metric"),
        ({"metric": Metric.f1("1")}, "positive is '1', outside classes"),
        ({"metric": Metric.f1(1), "new": SCORES}, "probabilities"),
        ({"metric": Metric.auc(1), "new": np.eye(2)[LABELS]}, "positive class's column"),
        ({"metric": Metric.auc(1), "new": np.where(LABELS, np.nan, 0)}, "missing value .NaN."),
        ({"metric": ERROR, "new": [None] * 200}, "NaN"),
        ({"metric": ERROR, "new": ["0.5"] * 200}, "real number"),
        ({"metric": ERROR, "new": SCORES.astype(str)}, "real number"),
        ({"metric": ERROR, "new": SCORES + 0j}, "complex"),
        ({"metric": GIVEN, "new": SCORES[1:]}, "length 199"),
        ({"metric": METRICS["function"][0], "new": SCORES[:, None]}, "shape"),
        ({"metric": METRICS["function"][0], "new": [None] * 200}, "missing"),
        ({"margin": 1}, "margin"),
        ({"margin": np.nan}, "margin"),
        ({"where": np.flatnonzero(LABELS)}, "where has length 100"),
        ({"where": np.arange(200)}, "True or False"),
        ({"where": pd.Series([True, pd.NA] * 100, dtype="boolean")}, "True or False"),
        ({"where": "age > 65"}, "one value for each example"),
        ({"where": pd.Series(LABELS)[::-1], "new": pd.Series(LABELS)}, "indexes"),
        ({"new": dict(enumerate(LABELS))}, "ids="),
    ],
)
def test_a_bad_question_gets_the_same_free_refusal_whatever_the_labels(options, cause):
    messages = set()
    for holdout in holdout_of(), holdout_of(0 * LABELS):
        with pytest.raises(ValueError, match=cause) as refusal:
            holdout.beats(**{"new": LABELS, "old": LABELS, **options})
        messages.add(str(refusal.value))
        assert holdout.history == []
    assert len(messages) == 1


def test_labels_without_classes_need_a_metric_that_suits_them():
    for labels in SCORES, LABELS:
        for metric in None, Metric.auc(1):
            with pytest.raises(ValueError, match="classes=.*pass a Metric"):
                holdout_of(labels, classes=None).passes(LABELS, 20, metric=metric)
    with pytest.raises(ValueError, match="Metric"):
        holdout_of(SCORES)
    with pytest.raises(ValueError, match="labels that are numbers"):
        holdout_of(SCORES.astype(str), classes=None).passes(SCORES, 0.5, metric=ERROR)
    with pytest.raises(ValueError, match=r"bar must lie in \(1.0, 5.0\)"):
        holdout_of().passes(SCORES, 0.5, metric=Metric.given(1, 5))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Metric("", max, **UNIT), "name"),
        (lambda: Metric("m", None, **UNIT), "two arguments"),
        (lambda: Metric("m", lambda error: 0, **UNIT), "two arguments"),
        (lambda: Metric("m", metrics.f1_score, **UNIT), "one example at a time"),
        (lambda: Metric("m", max, **UNIT | {"high": np.inf}), "high"),
        (lambda: Metric("m", max, low=0, high=1, higher_is_better="no"), "True or False"),
        (lambda: Metric.given(1, 1), "below high"),
        (lambda: Metric.absolute_error(0), "cap"),
        (lambda: Metric.recall([0, 1]), "one class"),
        (lambda: Metric.f1(1)([0, 0], [0, 1]), "classes="),
        (lambda: Metric.auc(np.nan), "missing"),
    ],
)
def test_a_bad_metric_is_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"labels": [0.5, np.nan], "classes": None}, "missing"),
        ({"labels": [0.5, np.inf], "classes": None}, "infinite"),
        ({"labels": [0.5, "a"], "classes": None}, "one type"),
        ({"labels": [{"a": 1}], "classes": None}, "one number or one text"),
        ({"groups": LABELS}, "clusters="),
        ({"clusters": range(199)}, "clusters has another length"),
        ({"clusters": [*range(199), None]}, "missing"),
        ({"clusters": pd.to_datetime([None, "2020"] * 100)}, "missing"),
        ({"labels": pd.Series(LABELS), "clusters": pd.Series(range(200))[::-1]}, "indexes"),
        ({"ids": LABELS}, "ids repeat"),
        ({"ids": range(199)}, "199 ids"),
        ({"ids": [*range(199), np.nan]}, "missing"),
        ({"labels": pd.Series(LABELS)[::-1].copy(), "ids": range(200)}, "another order"),
        ({"already_spent": -1}, "already_spent"),
        ({"already_spent": np.inf}, "already_spent"),
        ({"already_spent": Use.scores(2, step=0.1)}, "use.price"),
        ({"labels": dict(enumerate(LABELS))}, "ids="),
        ({"clusters": "person"}, "the column itself"),
        ({"create": "no"}, "True or False"),
        ({"create": False}, "no ledger at"),
        ({"pool_up_to": 5}, "need clusters="),
        ({"per_cluster": True}, "need clusters="),
        ({"clusters": LABELS, "pool_up_to": 5, "per_cluster": True}, "only one"),
        ({"clusters": LABELS, "pool_up_to": True}, "such as 50"),
        ({"clusters": LABELS, "pool_up_to": 0}, "pool_up_to must lie"),
        ({"clusters": LABELS, "pool_up_to": 2.5}, "whole number"),
        ({"clusters": LABELS, "pool_up_to": 1e300}, "limit"),
        ({"clusters": LABELS, "per_cluster": "no"}, "True or False"),
        ({"rng": 0}, "default_rng"),
    ],
)
def test_a_refused_holdout_makes_no_file(options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        holdout_of(**{"ledger": tmp_path / "a", "create": True, **options})
    assert not list(tmp_path.iterdir())
