"""Rows that are not what they seem, and scores that point the other way."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from lib import Holdout, Metric, certified_mean, leaderboard

GIVEN = Metric.given()
RNG = np.random.default_rng(0)


def holdout_of(labels, **options):
    return Holdout(labels, **{"ledger": ":memory:", **options})


def board(scores, **options):
    return leaderboard(scores, rng=np.random.default_rng(0), **options)


# Ten tries at each of twenty items.
TRIES = pd.DataFrame(RNG.integers(2, size=(200, 2)), np.arange(200) // 10, ["a", "b"])


@pytest.mark.parametrize("spell", [int, "item {}".format, lambda item: ("maths", item)])
def test_an_index_with_repeats_needs_clusters(spell):
    table = TRIES.set_axis(TRIES.index.map(spell))
    plain = holdout_of(table.a.to_numpy(), classes=[0, 1])
    for use in (
        lambda: board(table),
        lambda: board(dict(table)),
        lambda: holdout_of(table.a, classes=[0, 1]),
        lambda: plain.passes(table.b, 0.5),
        lambda: plain.beats(table.a.to_numpy(), table.b),
    ):
        with pytest.raises(ValueError, match="repeats in the.* index.*clusters="):
            use()
    assert plain.history == [] and board(table, clusters=table.index).n == 20
    for said in {"clusters": table.index}, {"groups": range(200)}:
        assert holdout_of(table.a, classes=[0, 1], **said).passes(table.a, 0.5)


def test_items_that_repeat_as_the_labels_of_given_scores_need_clusters():
    items, scores = [f"item {i}" for i in TRIES.index], TRIES.a.to_numpy()
    holdout = holdout_of(items)
    with pytest.raises(ValueError, match="one repeats.*clusters="):
        holdout.certify(scores, metric=GIVEN)
    assert holdout.history == []
    for said in {"clusters": items}, {"groups": range(200)}, {"classes": sorted(set(items))}:
        assert holdout_of(items, **said).certify(scores, metric=GIVEN).value == scores.mean()
    assert holdout_of(items, ids=range(200)).passes(dict(enumerate(scores)), 0.1, metric=GIVEN)


def through_a_file(table, **reading):
    return pd.read_csv(io.StringIO(table.to_csv()), **reading)


@pytest.fixture
def files():
    """The ids are 0 to n − 1. The better model's file is in another order."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"label": rng.integers(2, size=1000)}).rename_axis("id")
    for name, accuracy in ("worse", 0.7), ("better", 0.85):
        table[name] = table.label ^ (rng.random(1000) > accuracy)
    shuffled = table.sample(frac=1, random_state=0)
    good = through_a_file(shuffled, index_col="id")
    return through_a_file(table, index_col="id"), good, through_a_file(shuffled)


@pytest.mark.parametrize("hold", [lambda ids: ids, pd.Series, list, np.asarray])
def test_row_numbers_are_no_match_for_ids_that_look_like_them(files, hold):
    table, keyed, numbered = files
    holdout = holdout_of(table.label.to_numpy(), classes=[0, 1], ids=hold(table.index))
    with pytest.raises(ValueError, match="row numbers"):
        holdout.beats(table.worse, numbered.better)
    assert not holdout.beats(table.worse, keyed.better) and holdout.beats(keyed.better, table.worse)


def test_nor_are_they_without_ids_or_on_a_leaderboard(files):
    table, keyed, numbered = files
    for use in (
        lambda: holdout_of(table.label, classes=[0, 1]).beats(table.worse, numbered.better),
        lambda: holdout_of(table.label.tolist(), classes=[0, 1]).beats(
            numbered.better, table.worse
        ),
        lambda: holdout_of(table.label, classes=[0, 1]).certify(table.worse, where=numbered.label),
        lambda: holdout_of(table.label, clusters=numbered.id // 2),
        lambda: board({"a": table.worse, "b": numbered.better}),
        lambda: board({"a": numbered.better, "b": keyed.worse}),
        lambda: board(table, clusters=numbered.id // 2),
        lambda: board(table.rename(index=str), clusters=numbered.id // 2),
    ):
        with pytest.raises(ValueError, match="only row numbers"):
            use()
    assert board({"a": table.better, "b": keyed.better}).worst_rank.tolist() == [2, 2]


def test_row_numbers_are_known_after_a_slice_or_a_shuffle(files):
    table, keyed, numbered = files
    by_id, tail = holdout_of(table.label, classes=[0, 1], ids=table.index), slice(100, None)
    for use in (
        lambda: holdout_of(table.label[tail], classes=[0, 1]).certify(numbered.better[tail]),
        lambda: by_id.beats(table.worse, numbered.better.sort_values()),
        lambda: holdout_of(table.label, classes=[0, 1], ids=range(1000)).certify(numbered.better),
        lambda: board({"a": keyed.worse, "b": numbered.better}),
        lambda: board(keyed, clusters=numbered.id // 2),
    ):
        with pytest.raises(ValueError, match="row numbers"):
            use()
    far = table.set_axis(table.index * 7 + 5000)
    unnamed = pd.Series(far.better.to_numpy(), far.index.to_numpy())
    for ids in None, far.index:
        assert holdout_of(far.label, classes=[0, 1], ids=ids).beats(unnamed, far.worse)


def test_an_index_of_several_levels_needs_one_that_names_the_row():
    long = TRIES.set_index(np.arange(200) % 10, append=True)
    for use in lambda: board(long), lambda: holdout_of(long.a):
        with pytest.raises(ValueError, match="each of its levels.*clusters="):
            use()
    assert board(long, clusters=TRIES.index).n == 20
    assert board(TRIES.set_index(np.arange(200), append=True)).n == 200


def test_ids_that_are_plainly_row_numbers_match_row_numbers(files):
    table = files[2]
    for ids in table.index, range(1000):
        assert holdout_of(table.label, classes=[0, 1], ids=ids).beats(table.better, table.worse)


def from_parquet(values):
    file = io.BytesIO()
    pa.parquet.write_table(pa.table({"x": pa.array(values).dictionary_encode()}), file)
    return pa.parquet.read_table(file)["x"]


ARROW = [pa.array, from_parquet, lambda v: pa.chunked_array([pa.array(v).dictionary_encode()])]


@pytest.mark.parametrize("arrow", ARROW)
@pytest.mark.parametrize("classes", [["cat", "dog"], [0, 1], [False, True]])
def test_a_null_in_an_arrow_column_is_missing(arrow, classes):
    whole, broken = arrow([*classes, *classes]), arrow([*classes, None, classes[1]])
    holdout = holdout_of(whole, classes=arrow(classes))
    any_score = Metric("any", lambda y, p: 1, low=0, high=1, higher_is_better=True)
    for use in (
        lambda: holdout_of(broken, classes=classes),
        lambda: holdout_of(broken),
        lambda: holdout_of(whole, clusters=broken),
        lambda: holdout.passes(broken, 0.5),
        lambda: holdout.passes(pa.table({"a": whole, "b": broken}), 0.5, metric=any_score),
        lambda: holdout.passes(whole, 0.5, where=arrow([True, False, None, True])),
        lambda: board([[0]] * 4, clusters=broken),
        lambda: board(pa.table({"a": arrow([0, 1, None, 1])})),
    ):
        with pytest.raises(ValueError, match="missing"):
            use()
    with pytest.raises(ValueError, match="the query failed"):
        holdout.certify(arrow([0.5, 1, None, 1]), metric=GIVEN)
    assert holdout.certify([*classes, *classes]).value == 1


def test_an_arrow_table_gives_the_board_of_its_dataframe():
    frame = TRIES.reset_index(drop=True).assign(c=RNG.random(200), d=RNG.random(200) < 0.9)
    table = pa.Table.from_pandas(frame)
    for scores in table, table.to_batches()[0]:
        assert repr(board(scores)) == repr(board(frame))
    with pytest.raises(ValueError, match="two candidates are named 'a'"):
        board(table.rename_columns(list("aabc")))


ERRORS = RNG.random(400) / 3


def test_a_metric_must_say_which_way_is_better():
    with pytest.raises(TypeError, match="higher_is_better"):
        Metric("squared error", lambda y, p: (y - p) ** 2, low=0, high=1)


@pytest.mark.parametrize(("higher_is_better", "word"), [(True, "higher"), (False, "lower")])
def test_given_scores_go_either_way_and_every_printout_says_which(higher_is_better, word):
    metric, holdout = Metric.given(higher_is_better=higher_is_better), holdout_of(range(400))
    assert holdout.beats(3 * ERRORS, ERRORS, metric=metric) is higher_is_better
    assert holdout.beats(ERRORS, 3 * ERRORS, metric=metric) is not higher_is_better
    certificate = holdout.certify(ERRORS, metric=metric)
    ends = certified_mean(ERRORS, certificate.spent)
    assert (certificate.lower, certificate.upper) == pytest.approx(ends)
    found = board({"small": ERRORS, "large": 3 * ERRORS}, higher_is_better=higher_is_better)
    assert (
        found.contenders
        == ["large" if higher_is_better else "small"]
        == [found.to_frame().index[0]]
    )
    for shown in metric, holdout, certificate, found:
        assert f"{word} is better" in repr(shown).lower()


@pytest.mark.parametrize("binary", [True, False])
def test_a_loss_gets_the_board_of_its_negative(binary):
    loss = RNG.random((300, 5)) ** np.array([1, 1.05, 1.1, 2, 0.5])
    loss = loss.round() if binary else loss
    found, negated = board(loss, higher_is_better=False), board(-loss, low=-1, high=0)
    for field in "best_rank", "worst_rank", "contenders", "inflation":
        assert getattr(found, field) == pytest.approx(getattr(negated, field))
    assert found.lower == pytest.approx(-negated.upper) and found.means == pytest.approx(
        loss.mean(0)
    )
    assert repr(found).splitlines()[6].startswith("3 ")
