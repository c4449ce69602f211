"""Rows that are matched by id."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support import ROOT

from lib import Holdout, Metric

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {"id": RNG.permutation(100), "label": [0, 1] * 50, "person": RNG.integers(60, size=100)}
).assign(model=lambda table: table.label ^ (table.index < 9), score=RNG.random(100))
KEYED = TABLE.set_index("id")


def holdout_of(table, path=":memory:", **options):
    return Holdout(table.label, classes=[0, 1], ledger=path, **{"ids": table.id, **options})


@pytest.mark.parametrize("spell", [int, float, "row {}".format, lambda id: (id // 10, f"{id}")])
def test_a_model_cannot_beat_itself_in_another_order(spell):
    table = TABLE.assign(id=TABLE.id.map(spell))
    holdout, model = holdout_of(table), table.set_index("id").model
    extra = {**model.to_dict(), "another": 7}
    for same in model, model.sample(frac=1, random_state=0), model.astype("category"), extra:
        assert not holdout.beats(model, same, "a", where=(model > -1)[::-1])
    assert len(holdout.history) == 1 and holdout.certify(model[::-1]).accuracy == 0.91


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        (TABLE.model.to_numpy(), "keyed by id"),
        (TABLE.model.tolist(), "keyed by id"),
        (TABLE.model, "row numbers"),
        (KEYED.model.drop(7), "nothing for 1 of the 100 ids"),
        (KEYED.model.drop(7).to_dict(), "nothing for 1 of"),
        (KEYED.model.rename(index=str), "'1' is not taken for 1"),
        (pd.concat([KEYED.model, KEYED.model]), "repeated id"),
        (KEYED.model.mask(KEYED.index == 7), "missing value .NaN."),
        (KEYED, "shape"),
    ],
)
def test_what_is_not_keyed_by_every_id_is_refused(predictions, cause):
    holdout = holdout_of(TABLE)
    with pytest.raises(ValueError, match=cause):
        holdout.passes(predictions, 0.5)
    with pytest.raises(ValueError, match="where"):
        holdout.passes(KEYED.model, 0.5, where=predictions)
    assert holdout.history == []


def test_each_order_is_matched_afresh_whatever_came_before():
    table = TABLE.assign(id=TABLE.id.map("row {}".format))
    holdout, model = holdout_of(table), table.set_index("id").model
    orders = [model.sample(frac=1, random_state=seed) for seed in (0, 0, 1)]
    for same in model, *orders, model, pd.concat([orders[2], pd.Series({"extra": 0})]):
        assert holdout.score(same, 0.01, "a") == 0.91
    with pytest.raises(ValueError, match="repeated id"):
        holdout.certify(pd.concat([model, pd.Series(0, ["extra", "extra"])]))


def test_dates_as_text_match_an_index_of_dates():
    days = pd.date_range("2020-01-01", periods=100, name="day")
    holdout = holdout_of(TABLE, ids=days.astype(str).tolist())
    assert holdout.certify(TABLE.model.set_axis(days)[::-1]).accuracy == 0.91


def test_a_resorted_file_opens_the_same_ledger_and_gets_the_same_deal(tmp_path):
    certificates = []
    for name, table in ("a", TABLE), ("a", TABLE.sort_values("label")), ("b", TABLE[::-1]):
        rng = np.random.default_rng(0)
        design = {"clusters": table.person, "per_cluster": True, "rng": rng}
        holdout = holdout_of(table, tmp_path / name, create=table is TABLE or name == "b", **design)
        certificates.append(holdout.certify(KEYED.score, "last", metric=Metric.auc(1)))
    assert len(set(certificates)) == 1
    labels, clusters = KEYED.label.to_dict(), (KEYED.person + 5).to_dict()
    assert Holdout(labels, ids=range(100), clusters=clusters, ledger=tmp_path / "a").closed


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (TABLE, {"ids": None}, "pass the same ids="),
        (TABLE.assign(id=TABLE.id + 1), {}, "other ids"),
        (TABLE[:99], {}, "100 examples, against 99"),
        (TABLE.assign(id=TABLE.id[::-1].to_numpy()), {}, "other labels"),
    ],
)
def test_other_ids_are_refused(tmp_path, table, options, cause):
    holdout_of(TABLE, tmp_path / "a", create=True)
    with pytest.raises(ValueError, match=cause):
        holdout_of(table, tmp_path / "a", **options)


def test_a_ledger_takes_on_ids_once(tmp_path):
    path, resorted = tmp_path / "a", TABLE.sort_values("score")
    before = holdout_of(TABLE, path, ids=None, clusters=TABLE.person, per_cluster=True, create=True)
    assert before.passes(TABLE.model, 0.5, "early", where=TABLE.score > 0.1)
    unchanged = path.read_bytes()
    for table, options in (resorted, {}), (TABLE, {"delta": 0.1}):
        with pytest.raises(ValueError, match="another order|delta"):
            holdout_of(table, path, clusters=table.person, **options)
    assert path.read_bytes() == unchanged

    holdout = holdout_of(TABLE, path, clusters=TABLE.person, per_cluster=True)
    assert holdout.passes(KEYED.model, 0.5, "early", where=KEYED.score > 0.1)
    assert holdout.passes(KEYED.model, 0.5, "late")
    holdout = holdout_of(resorted, path, clusters=resorted.person)
    assert holdout.passes(KEYED.model, 0.5, "late") and len(holdout.history) == 2
    with pytest.raises(ValueError, match="order they had before the ids"):
        holdout.passes(KEYED.model, 0.5, "early", where=KEYED.score > 0.1)
    with pytest.raises(ValueError, match="took on ids"):
        before.passes(TABLE.model, 0.5)
    with pytest.raises(ValueError, match="other ids"):
        holdout_of(TABLE, path, ids=TABLE.id + 1, clusters=TABLE.person)


def test_format_1_takes_on_ids_and_still_replays(tmp_path):
    path = shutil.copy(ROOT / "tests/reuse/format-1-open.ledger", tmp_path)
    holdout = holdout_of(TABLE, path)
    assert holdout.beats(KEYED.label, 1 - KEYED.label, "a") and holdout.spent == np.log(2)
