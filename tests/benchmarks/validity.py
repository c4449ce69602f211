"""False claims that sit exactly on their boundary, as a share of what the level allows"""

import itertools

import numpy as np
import pandas as pd
from sklearn import metrics

import lib

from .timing import report

DELTA = 0.4  # large, so that a few runs tell a lot
LEVELS = {"passes": DELTA / 2, "beats": DELTA / 2, "certify": DELTA}


def _ratio(function):
    return lambda y, scores, **weights: function(y, scores > 0.5, zero_division=np.nan, **weights)


def _mean(score):
    return lambda y, scores, sample_weight=None: np.average(score(y, scores), weights=sample_weight)


# Each metric, whether it takes classes, and the same metric by another route.
METRICS = {
    "accuracy": (None, True, _mean(lambda labels, scores: labels == (scores > 0.5))),
    "recall": (lib.Metric.recall(1), True, _ratio(metrics.recall_score)),
    "precision": (lib.Metric.precision(1), True, _ratio(metrics.precision_score)),
    "F1": (lib.Metric.f1(1), True, _ratio(metrics.f1_score)),
    "AUC": (lib.Metric.auc(1), False, metrics.roc_auc_score),
    "absolute error": (
        lib.Metric.absolute_error(0.6),
        False,
        _mean(lambda labels, scores: np.minimum(abs(labels - scores), 0.6)),
    ),
    "given": (lib.Metric.given(-1, 2), False, _mean(lambda labels, scores: scores)),
    "function": (
        lib.Metric("Brier", lambda y, p: (y - p) ** 2, low=0, high=1, higher_is_better=False),
        False,
        metrics.brier_score_loss,
    ),
}
UNPOOLED = ["rows", "subgroup", "clusters", "clusters and subgroup"]
POOLED = ["pooled clusters", "pooled clusters and subgroup"]
DESIGNS = UNPOOLED + POOLED
POOL_UP_TO = 8  # some of the population's clusters are larger, and some smaller


def reading(design):
    if "pooled" in design:
        return {"pool_up_to": POOL_UP_TO}
    return {"per_cluster": "clusters" in design}


def level(method, name, design):
    """The chance of a mistake that a first query is allowed."""
    can_fail = name in ("given", "function") or "subgroup" in design
    return LEVELS[method] * (7 / 8 if can_fail else 1)


def _population():
    """Thirty people with 1 to 12 examples. Their size, their skill and the subgroup all matter."""
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 13, 30)
    person = np.repeat(np.arange(30), sizes)
    label = (rng.random(len(person)) < rng.uniform(0.1, 0.7, 30)[person]).astype(int)
    inside = rng.random(len(person)) < 0.7
    table = pd.DataFrame({"person": person, "label": label, "inside": inside})
    for model, skill in ("new", 0.5), ("old", 0.2):
        own = (rng.normal(skill, 1, 30) + (6 - sizes) / 6)[person] + 0.5 * inside
        table[model] = 1 / (1 + np.exp(-own * (2 * label - 1) + rng.normal(0, 1, len(person))))
    return table


POPULATION = _population()


def true_value(table, name, design, model, pool_up_to=POOL_UP_TO):
    """The metric on a whole table, by scikit-learn and pandas."""
    function = METRICS[name][2]
    table = table[table.inside] if "subgroup" in design else table
    if "clusters" not in design:
        return function(table.label, table[model])
    if name == "AUC" or "pooled" in design:
        most = pool_up_to if "pooled" in design else 1
        weights = np.minimum(1, most / table.groupby("person").label.transform("size"))
        return function(table.label, table[model], sample_weight=weights)
    return np.nanmean([function(rows.label, rows[model]) for _, rows in table.groupby("person")])


def false_claims(name, design, runs, rng, units=80, slack=0.0):
    """Count each method's yeses and misses. With some slack the claims become true."""
    metric, takes_classes, _ = METRICS[name]
    new, old = (true_value(POPULATION, name, design, model) for model in ("new", "old"))
    sign = -1 if name in ("absolute error", "function") else 1
    columns = {column: POPULATION[column].to_numpy() for column in POPULATION}
    if takes_classes:
        columns |= {model: columns[model] > 0.5 for model in ("new", "old")}
    people = list(POPULATION.groupby("person").indices.values())
    counts = dict.fromkeys(LEVELS, 0)
    for _ in range(runs):
        rows, clusters = rng.integers(len(POPULATION), size=4 * units), None
        if "clusters" in design:
            drawn = [people[person] for person in rng.integers(len(people), size=units)]
            rows, clusters = np.concatenate(drawn), np.repeat(range(units), list(map(len, drawn)))
        # A file that was sorted by label and score must do no harm.
        order = np.lexsort((columns["new"][rows], columns["label"][rows]))
        got = {column: values[rows[order]] for column, values in columns.items()}
        about = {"metric": metric, "where": got["inside"] if "subgroup" in design else None}
        settings = {"delta": DELTA, "clusters": None if clusters is None else clusters[order]}
        settings |= reading(design)
        first, second, third = (
            lib.Holdout(got["label"], classes=[0, 1], ledger=":memory:", rng=rng, **settings)
            for _ in LEVELS
        )
        counts["passes"] += first.passes(got["new"], new - sign * slack, **about)
        margin = sign * (new - old) - slack
        counts["beats"] += second.beats(got["new"], got["old"], margin=margin, **about)
        certificate = third.certify(got["new"], **about)
        counts["certify"] += not certificate.lower <= new <= certificate.upper
    return counts


def run(runs=400):
    rng = np.random.default_rng(0)
    for title, designs in ("not pooled", UNPOOLED), ("pooled", POOLED):
        shares = {method: [] for method in LEVELS}
        for name, design in itertools.product(METRICS, designs):
            for method, count in false_claims(name, design, runs, rng).items():
                shares[method].append(count / runs / level(method, name, design))
        for method, found in shares.items():
            lowest = level(method, "given", "rows")
            error = np.sqrt((1 - lowest) / lowest / runs)
            report(f"{title}, {method}: the mean of {len(found)} cases", np.mean(found), at_most=1)
            note = f"one standard error is up to {error:.2f}"
            report(f"{title}, {method}: the largest", max(found), at_most=1 + 3 * error, note=note)
