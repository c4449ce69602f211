"""Several closing intervals from one question."""

import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from reuse.ledgers import LABELS, UNIT, WRONG, holdout_at, new_at, refused, sql
from scipy import stats

from lib import Holdout, Metric, read_ledger
from lib.reuse._ledger import _format

MODEL = LABELS[:80] + WRONG[80:]
WOMEN = [False] * 40 + [True] * 60
PLAIN = {"predictions": MODEL}
PARTS = {
    "women": {"predictions": MODEL, "where": WOMEN},
    "recall": {"predictions": MODEL, "metric": Metric.recall(1)},
    "loss": {"predictions": [1] * 7 + [0] * 93, "metric": Metric.given(higher_is_better=False)},
}


def exact(hits, rows, miss):
    return pytest.approx(tuple(stats.binomtest(hits, rows).proportion_ci(1 - miss)), abs=1e-7)


def ends(certificate):
    return certificate.lower, certificate.upper


def test_each_part_has_the_binomial_limits_at_its_share_after_one_charge():
    holdout = holdout_at(":memory:", budget=1)
    holdout.passes(WRONG, 0.5)
    final = holdout.certify_all(PARTS)
    miss = 0.05 * (1 / 2) * (7 / 8) / 3
    assert list(final) == list(PARTS) and holdout.closed
    for key, count in {"women": (40, 60), "recall": (40, 50), "loss": (7, 100)}.items():
        assert ends(final[key]) == exact(*count, miss)
        assert final[key].value == pytest.approx(count[0] / count[1]) and final[key].together == 3
    assert holdout.history[1:] == [
        (2, None, "certify_all", None, final, pytest.approx(math.log(8 / 7)), holdout.spent)
    ]
    assumed = " ".join(final["recall"].hypotheses)
    assert "each subgroup" in assumed and "each given score" in assumed


def test_parts_that_cannot_fail_cost_nothing_and_nothing_follows():
    holdout = holdout_at(":memory:")
    assert ends(holdout.certify_all({"a": PLAIN, "b": PLAIN})["b"]) == exact(80, 100, 0.025)
    assert holdout.spent == holdout.next_level == 0
    for ask in holdout.retire, lambda: holdout.certify(MODEL), lambda: holdout.certify_all(PARTS):
        with pytest.raises(ValueError, match="certify_all has shown an exact score"):
            ask()


@pytest.mark.parametrize("design", [{}, {"clusters": np.arange(100) // 3, "pool_up_to": 3}])
@pytest.mark.parametrize(
    "part", [*PARTS.values(), PLAIN | {"metric": Metric.f1(1)}, PLAIN | {"metric": Metric.auc(1)}]
)
def test_one_part_is_certify(part, design):
    one, other = (holdout_at(":memory:", rng=np.random.default_rng(0), **design) for _ in "ab")
    assert one.certify_all({"only": part}) == {"only": other.certify(**part)}
    assert "100 examples" in repr(one)


def test_the_intervals_cover_together_by_enumeration():
    """Three models with independent mistakes. Without the sharing they would miss too often."""
    n, delta, truths = 25, 0.3, np.linspace(0.02, 0.98, 49)
    shared, alone = np.zeros((2, len(truths)))
    for right in range(n + 1):
        part = {"predictions": [1] * right + [0] * (n - right)}
        one, other = (holdout_at(":memory:", [1] * n, delta=delta) for _ in "ab")
        found = one.certify_all(dict.fromkeys("abc", part))["c"], other.certify(**part)
        for covers, each in zip((shared, alone), found, strict=True):
            inside = (each.lower <= truths) & (truths <= each.upper)
            covers += stats.binom.pmf(right, n, truths) * inside
    assert alone.min() ** 3 < 1 - delta <= shared.min() ** 3


def test_a_failure_is_the_same_whichever_part_failed(tmp_path):
    seen, calls = set(), []

    def grade(label, prediction):
        calls.append(label)
        return 1 / prediction

    metric = Metric("inverse", grade, **UNIT)
    for number, faults in enumerate(list(itertools.product([0, 1], repeat=3))[:-1]):
        parts = {
            key: {"predictions": [x] * 100, "metric": metric}
            for key, x in zip("ab", faults[:2], strict=True)
        }
        parts["c"] = PLAIN | {"where": [bool(faults[2])] * 100}
        holdout = new_at(path := tmp_path / str(number))
        calls.clear()
        with pytest.raises(ValueError, match="failed: in one or more of its parts") as caught:
            holdout.certify_all(parts, "release")
        assert caught.value.__context__ is None and not holdout.closed
        (stored,) = sql(path, "SELECT predictions_hash, answer, lower, details FROM questions")
        seen.add((str(caught.value), len(calls), stored, *holdout.history))
        assert "failed" in repr(read_ledger(path)) and "answers" not in stored[-1]
    assert len(seen) == 1 and holdout.spent == pytest.approx(math.log(8))
    again = holdout_at(path).certify_all(PARTS, "release")
    assert ends(again["women"]) == exact(40, 60, 0.05 * (1 / 8) * (7 / 16) / 3)


def test_an_interrupted_grader_is_one_charged_failure():
    def hang(label, prediction):
        raise KeyboardInterrupt

    holdout = holdout_at(":memory:")
    with pytest.raises(KeyboardInterrupt):
        holdout.certify_all({"a": PLAIN, "b": PLAIN | {"metric": Metric("hang", hang, **UNIT)}})
    assert [entry.kind for entry in holdout.history] == ["failed"]


def test_a_name_replays_the_whole_after_reopening_and_nothing_else(path):
    final = holdout_at(path).certify_all(PARTS, "release")
    holdout, report = holdout_at(path), read_ledger(path)
    assert holdout.certify_all(dict(reversed(PARTS.items())), "release") == final
    assert report.closed and report.history == holdout.history
    assert len(report.history) == 4 and report.history[-1].answer == final
    for women in PLAIN, {"predictions": LABELS, "where": WOMEN}, PLAIN | {"where": WOMEN[::-1]}:
        with refused(path, "differs from this one in its part 'women'"):
            holdout.certify_all(PARTS | {"women": women}, "release")
    for parts in {"women": PARTS["women"]}, PARTS | {"more": PLAIN}:
        with refused(path, "differs from this one in its part"):
            holdout.certify_all(parts, "release")
    with refused(path, "its method"):
        holdout.certify(MODEL, "release")


@pytest.mark.parametrize("rival", ["asks", "closes", "is the same"])
def test_a_race(tmp_path, rival):
    def grade(label, prediction):
        if not moved:
            moved.append(True)
            moves[rival]()
        return label == prediction

    moved, other = [], new_at(tmp_path / "a")
    parts = {"plain": PLAIN, "graded": PLAIN | {"metric": Metric("slow", grade, **UNIT)}}
    moves = {
        "asks": lambda: other.passes(WRONG, 0.5),
        "closes": other.retire,
        "is the same": lambda: other.certify_all(parts, "release"),
    }
    holdout = holdout_at(tmp_path / "a")
    if rival == "closes":
        with pytest.raises(ValueError, match="closed"):
            holdout.certify_all(parts, "release")
    else:
        miss = 0.05 * (7 / 8) / (4 if rival == "asks" else 2)
        assert ends(holdout.certify_all(parts, "release")["plain"]) == exact(80, 100, miss)
    assert len(other.history) == (2 if rival == "asks" else 1)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({}, "0 keys"),
        ([PLAIN], "must be a dict"),
        (dict.fromkeys(map(str, range(101)), PLAIN), "101 keys, but needs from 1 to 100"),
        (PARTS | {1: PLAIN}, "key of parts must be valid, non-empty text, but is 1"),
        (PARTS | {"": PLAIN}, "non-empty text"),
        (PARTS | {"a": MODEL}, "part 'a', the value is of type list"),
        (PARTS | {"a": {"where": WOMEN}}, "part 'a', predictions is missing"),
        (PARTS | {"a": PLAIN | {"were": WOMEN}}, "part 'a', the key 'were' is unknown"),
        (PARTS | {"a": PLAIN | {"metric": "f1"}}, "part 'a', metric must be a Metric"),
        (PARTS | {"a": {"predictions": MODEL[1:]}}, "part 'a', predictions has length 99"),
        (
            {"a": {"predictions": pd.Series(MODEL)}, "b": {"predictions": pd.Series(MODEL)[::-1]}},
            "index",
        ),
    ],
)
def test_bad_input_is_refused_for_free(path, parts, cause):
    with refused(path, cause):
        holdout_at(path).certify_all(parts)


def test_every_part_needs_a_reading_of_the_clusters():
    holdout = holdout_at(":memory:", clusters=np.arange(100) // 2)
    with pytest.raises(ValueError, match="two readings"):
        holdout.certify_all({"all": PLAIN, "women": PARTS["women"]})
    assert not holdout.history


def test_with_ids_each_part_may_come_in_its_own_order():
    holdout = Holdout(LABELS, classes=[0, 1], ids=range(100), ledger=":memory:")
    model = pd.Series(MODEL).rename_axis("id")
    final = holdout.certify_all({"a": {"predictions": model}, "b": {"predictions": model[::-1]}})
    assert final["a"] == final["b"]


def test_every_part_is_reported_and_its_key_stays_text(path):
    holdout = holdout_at(path)
    holdout.certify_all(PARTS | {"<b>$x$\n": PLAIN})
    for shown in holdout, read_ledger(path):
        (line,) = [line for line in repr(shown).splitlines() if "- women" in line]
        assert "accuracy, in a subgroup" in line and "0.6667 in [" in line
        assert "&lt;b&gt;$x$\\n" in shown._repr_html_() and "<b>" not in shown._repr_html_()
    assert (
        read_ledger(path).questions[-1].startswith("certify_all: accuracy, in a subgroup; recall")
    )


@pytest.mark.parametrize(
    ("known", "word"),
    [("_KINDS", "certify_all"), ("_DETAILS", "parts"), ("_PART_DETAILS", "where")],
)
def test_code_that_does_not_know_the_row_refuses_it(path, monkeypatch, known, word):
    holdout_at(path).certify_all(PARTS)
    monkeypatch.setattr(_format, known, set(getattr(_format, known)) - {word})
    with refused(path, f"newer .* '{word}'"):
        read_ledger(path)


def test_the_row_is_stored_as_the_format_says(path):
    final = holdout_at(path).certify_all({"women": PARTS["women"]})["women"]
    query = "SELECT kind, predictions_hash, answer, lower, upper, details FROM questions"
    *columns, details = sql(path, query)[-1]
    assert columns == ["certify_all", None, 0, None, None]
    assert json.loads(details) == {
        "parts": [{"key": "women", "where": None}],
        "answers": [[final.value, final.lower, final.upper]],
    }
    assert sql(path, "PRAGMA user_version") == [(3,)]
