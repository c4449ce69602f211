"""The kernel's side of chapter 20's forms. tests/browser has the forms themselves."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score
from support import ROOT, cells

from lib.display import Worksheet, _saved


@pytest.fixture
def widget(monkeypatch):
    outputs = []
    monkeypatch.setattr(_saved, "display", lambda thing, **_: outputs.append(thing))
    return lambda show: show() or outputs[-1]


def test_what_is_typed_reaches_the_other_forms_and_the_next_run_of_that_line_alone(widget):
    def run_all(**start):
        sheet = Worksheet(**start)
        return widget(sheet.claim), widget(sheet.labels)

    claim, labels = run_all()
    claim.typed = typed = {"time": 1, "texts": {"right": "5"}}
    assert labels.typed == run_all()[0].typed == typed
    assert run_all(rows=7)[0].typed == widget(Worksheet().claim).typed == {}


@pytest.mark.parametrize("start", [{"n": 5}, {"goal": "speed"}])
def test_an_unknown_start_is_refused(start):
    with pytest.raises(ValueError, match="rows|verdicts"):
        Worksheet(**start)


def count_right(labels, predictions):
    """Run the chapter's first "Yours" cell on other columns."""
    chapter = cells(ROOT / "book/4-practice/20-your-own-test-set.ipynb", "code")
    source = next(cell.source for cell in chapter if cell.source.startswith("# Yours"))
    names = {"np": np, "pd": pd, "accuracy_score": accuracy_score}
    names |= {"my_labels": labels, "my_predictions": predictions}
    exec(re.sub(r"(?m)^my_(labels|predictions) = .*", "", source), names)
    return names["my_right"], names["my_n"]


def test_the_chapter_pairs_columns_by_index_and_arrays_by_position():
    labels = pd.Series(list("aabbb"), index=[7, 3, 9, 1, 5])
    assert count_right(labels, labels[::-1]) == count_right(labels, labels.to_numpy()) == (5, 5)
    with pytest.raises(ValueError, match="indexes"):
        count_right(labels, labels.reset_index(drop=True))
