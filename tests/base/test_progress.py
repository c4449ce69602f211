"""Progress shows for slow work that someone is watching, and nowhere else."""

import itertools
import os
import sys

import numpy as np
import pytest
from support import SURVEY

import lib
from lib._base import _progress, progress_hidden, progress_line
from lib.display import the_text_says


@pytest.fixture(autouse=True)
def a_readers_slow_machine(monkeypatch):
    monkeypatch.delenv("BOOK_STRICT")
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(_progress, "monotonic", itertools.count().__next__)


def work(steps=4, wanted=True):
    with progress_line(1000 * steps, "rows", wanted) as advance:
        for _ in range(steps):
            advance(1000)


def test_slow_work_keeps_to_one_line(capsys):
    work()
    out, err = capsys.readouterr()
    assert [line.rstrip() for line in out.split("\r")[1:]] == [
        "2,000 of 4,000 rows, about 2 s left",
        "3,000 of 4,000 rows, about 1 s left",
        "4,000 of 4,000 rows",
    ]
    assert out.count("\n") == 1 and out.endswith("\n") and err == ""


def test_quick_or_unwanted_work_is_silent(capsys):
    work(steps=2)
    work(wanted=False)
    assert capsys.readouterr() == ("", "")


def test_the_build_and_the_tests_are_silent(capsys, monkeypatch):
    monkeypatch.setenv("BOOK_STRICT", "1")
    work()
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("place", ["pipe", "redirected", "terminal", "notebook"])
def test_by_default_a_pipe_gets_nothing(capsys, monkeypatch, place):
    monkeypatch.setattr(os, "isatty", lambda _: place in ("redirected", "terminal"))
    if place != "redirected":
        monkeypatch.setattr(sys, "__stdout__", sys.stdout)
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", None)
    work(wanted=None)
    assert bool(capsys.readouterr().out) == (place in ("terminal", "notebook"))


@pytest.mark.parametrize(
    "outer", [progress_hidden, lambda: progress_line(1, "jobs", True), lambda: the_text_says("it")]
)
def test_inner_work_is_silent(capsys, outer):
    with outer():
        work()
    assert capsys.readouterr().out == ""


def test_an_error_ends_the_line_and_later_work_shows_again(capsys):
    with pytest.raises(KeyboardInterrupt), progress_line(9, "rows", True) as advance:
        advance(1)
        advance(1)
        raise KeyboardInterrupt
    assert capsys.readouterr().out.endswith("\n")
    work()
    assert "s left" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("function", "arguments", "last"),
    [
        (lib.audit_epsilon, (lambda x, _: x, 0, 1, 9, np.random.default_rng(0)), "18 of 18 runs"),
        (lib.channel_from_function, (abs, range(5)), "5 of 5 inputs"),
        (lib.channel_from_function, (abs, iter(range(5))), "5 inputs"),
        (lib.compose_adaptively, (lambda _: SURVEY, 3), "7 calls of the analyst"),
        (lib.dp_epsilon, (np.eye(3), [(0, 1), (0, 2), (1, 2)]), "3 of 3 pairs"),
        (lib.dp_delta, (SURVEY, [0, 1, 2]), "6 of 6 rows"),
        (lib.dpsgd_epsilon, (0.01, 1, 100, 1e-5), "2 grids"),
    ],
)
def test_long_calls_count_their_work(capsys, monkeypatch, function, arguments, last):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    function(*arguments)
    assert capsys.readouterr().out.split("\r")[-1].rstrip() == last
