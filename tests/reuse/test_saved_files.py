"""What spreadsheets add to a table is refused with advice that suits it, and honest data is not."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import lib
from lib.reuse._leaderboard._reading import read_scores

RNG = np.random.default_rng(0)
IDS = pd.Index([f"{i:05}" for i in range(100, 160)], name="id")
RIGHT = pd.DataFrame(RNG.random((60, 3)) < [0.4, 0.6, 0.7], IDS, list("abc")).astype(int)
REAL = pd.DataFrame(RNG.random((60, 3)), IDS, list("abc"))


def board(scores, **settings):
    return lib.leaderboard(scores, rng=np.random.default_rng(0), **settings)


def refusal(ask, *args, **settings):
    with pytest.raises(ValueError) as error:
        ask(*args, **settings)
    return str(error.value)


def with_row(scores, name, row):
    return pd.concat([scores, pd.DataFrame([list(row)], [name], scores.columns)])


@pytest.mark.parametrize("scores", [RIGHT, REAL])
@pytest.mark.parametrize("how", ["mean", "sum"])
def test_a_summary_row_is_refused(scores, how):
    row = scores.agg(how)
    for name in "Average", "GRAND TOTAL:", np.nan:
        table = with_row(scores, name, row.round(2))
        for moved in table, table.iloc[::-1]:
            assert re.search("averages or totals.*If it is a real example", refusal(board, moved))
    foreign = with_row(scores, "Moyenne", row)
    for table in foreign, foreign.to_numpy():
        assert re.search("60.* averages or totals", refusal(board, table))


def test_two_summary_rows_do_not_hide_each_other():
    table = with_row(with_row(RIGHT, "Mean", RIGHT.mean()), "Total", RIGHT.sum())
    assert "row 'Mean' (position 60) holds" in refusal(board, table)


@pytest.mark.parametrize("scores", [RIGHT, REAL])
@pytest.mark.parametrize(("name", "how"), [("Row mean", "mean"), ("Unnamed: 4", "sum")])
def test_a_summary_column_is_refused(scores, name, how):
    table = scores.assign(**{name: scores.agg(how, axis=1).round(2)})
    assert re.search(f"column '{name}' holds.*If it is a real candidate", refusal(board, table))


def test_honest_data_that_looks_like_a_summary_is_ranked():
    for table in (
        REAL[["a", "b"]].assign(blend=(REAL.a + REAL.b) / 2),
        REAL.rename(columns={"c": "mean"}),
        RIGHT.assign(b=RIGHT.a, median=RIGHT.a),
        with_row(RIGHT, "average", [0, 1, 1]),
        with_row(REAL, "total", [0.5, 0.2, 0.9]),
        with_row(REAL.round(1), "sum_12", REAL.round(1).mean().round(1)),
        with_row(REAL, "real", REAL.mean()).iloc[::-1],
        [[0, 1], [1, 0], [0.5, 0.5]],
        [[0, 1], [1, 0], [1, 1]],
        [[0.3, 0.7]] * 30,
    ):
        assert board(table).n == len(table)


def test_random_tables_are_not_taken_for_summaries():
    rng = np.random.default_rng(1)
    for _ in range(3000):
        shape, decimals = (rng.integers(1, 20), rng.integers(1, 4)), rng.integers(4)
        read_scores(rng.random(shape).round(decimals), None, 0, 1)


LONG = RIGHT.reset_index().melt("id", var_name="model")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("a,b\n1,0\n1,0\n1,1", "index_col did not take a column of scores"),
        ("id;a;b\nx;1;0", "sep=';'"),
        ("id,a,\nx,1,\ny,0,", "trailing comma"),
        ("id,a,b\nx,1,0\n,,\n,,", "position 1.*only commas"),
        ("id,a,b\nx,1,0\nPart 2,,", "'Part 2'.*Delete the row if"),
        ("id,a,b\nx,1,0\ny,0,7\nz,1,1", "'b' in row 'y'.*Mend it"),
        ("id,a,b\nx,TRUE,0\ny,#N/A!,1", "'a' in row 'y'.*mend that cell"),
        (LONG.to_csv(index=False), "long form"),
        (LONG.assign(model=LONG.index // 60).to_csv(index=False), "long form"),
        (LONG.assign(model=LONG.index // 60).to_csv(), "long form"),
    ],
)
def test_the_advice_suits_the_cause(text, advice):
    message = refusal(board, pd.read_csv(io.StringIO(text), index_col=0))
    assert re.search(advice, message) and not re.search("worst score|set low and high", message)


def test_scores_on_another_scale_are_told_to_set_the_range():
    assert "set low and high" in refusal(board, 10 * REAL)


@pytest.mark.parametrize("metric", [None, lib.Metric.auc(1), lib.Metric.absolute_error(1)])
@pytest.mark.parametrize("value", ["#DIV/0!", np.nan, "no line"])
def test_a_refusal_is_the_same_whichever_the_row_and_the_labels(metric, value):
    messages = set()
    for labels, row in (RIGHT.a, "00107"), (RIGHT.b, "00131"):
        holdout = lib.Holdout(labels, classes=[0, 1], ids=IDS, ledger=":memory:")
        new = RIGHT.c.astype(object).mask(row == IDS, value)
        new = new.drop(row) if value == "no line" else new
        messages.add(refusal(holdout.beats, new, RIGHT.c, metric=metric))
        assert not holdout.spent
    assert len(messages) == 1


def test_a_refusal_shows_no_prediction():
    holdout = lib.Holdout(RIGHT.a, classes=[0, 1], ledger=":memory:")
    for value in 0.4321, 4321, "4321":
        assert "4321" not in refusal(holdout.beats, [value] * 60, RIGHT.c)


def test_ids_that_lost_their_zeros_are_named_as_the_cause(tmp_path):
    design, bare = dict(classes=[0, 1], ledger=tmp_path / "ledger"), RIGHT.rename(index=int)
    holdout = lib.Holdout(RIGHT.a, ids=IDS, create=True, **design)
    assert "dtype={'id': str}" in refusal(lib.Holdout, bare.a, ids=bare.index, **design)
    assert "dtype={'id': str}" in refusal(holdout.beats, bare.b, bare.c)
