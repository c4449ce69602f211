import asyncio
import re
from types import SimpleNamespace

import numpy as np
import pytest
from _ext.kernel import without_a_kernel

from lib.display import Slider, _explore, _live, _saved, explore, figure, label, show


@pytest.fixture
def shown(monkeypatch):
    """What the cell shows: a picture, and then any widget, which holds a picture and sliders."""
    outputs = []
    for module in _explore, _saved, without_a_kernel:
        monkeypatch.setattr(module, "display", lambda thing, **_: outputs.append(thing))
    monkeypatch.delenv("BOOK_STRICT")
    return outputs


class Line:
    """A drawing function that remembers how it was called."""

    def __init__(self, fails_at=None):
        self.calls, self.fails_at = [], fails_at

    def __call__(self, slope, lift=0):
        self.calls.append((slope, lift))
        if slope == self.fails_at:
            raise ZeroDivisionError("drawn badly")
        fig, ax = figure(height=1.5, ylim=(0, 9))
        ax.plot([0, 1], [lift, lift + slope])
        return fig


def test_a_live_slider_shows_its_name_and_redraws(shown):
    explore(Line(), alt="A <line>.", slope=Slider("steepness", [1, 2, 3], start=1))
    picture, slider = shown[1].children
    before = picture.value
    slider.index = 2
    assert (slider.description, slider.label) == ("steepness", "3")
    assert picture.value != before and 'alt="A &lt;line&gt;."' in picture.value
    assert before in shown[0]["text/html"]


def test_a_burst_of_moves_draws_only_the_last(shown):
    draw = Line()
    explore(draw, alt="A line.", slope=range(7))

    async def drag():
        for index in (4, 5, 6):
            shown[1].children[1].index = index
        await asyncio.sleep(0.05)

    asyncio.run(drag())
    assert draw.calls == [(3, 0), (6, 0)]


@pytest.mark.parametrize(("index", "drawn"), [(4, [4, 5]), (1, [1, 0]), (0, [0]), (6, [6])])
def test_the_next_step_is_drawn_ahead_and_not_shown(shown, index, drawn):
    draw = Line(fails_at=5)
    explore(draw, alt="A line.", slope=range(7), lift=[0, 1])
    picture, slider, _ = shown[1].children

    async def step():
        slider.index = index
        while len(draw.calls) <= len(drawn):
            await asyncio.sleep(0.1)
        await asyncio.sleep(0.1)

    asyncio.run(asyncio.wait_for(step(), 60))
    assert draw.calls[1:] == [(slope, 1) for slope in drawn]
    assert picture.value.startswith("<img")


def test_a_failed_redraw_is_shown_and_the_slider_recovers(shown):
    explore(Line(fails_at=3), alt="A line.", slope=[1, 2, 3])
    picture, slider = shown[1].children
    slider.index = 2
    assert "drawn badly" in picture.value
    slider.index = 0
    assert picture.value.startswith("<img")


@pytest.mark.parametrize(
    ("shows", "strict", "fails_at"),
    [(explore, "", 3), (explore, "1", 5), (without_a_kernel.explore, "1", 2)],
)
def test_an_exception_stops_the_cell_and_names_the_position(monkeypatch, shows, strict, fails_at):
    monkeypatch.setenv("BOOK_STRICT", strict)
    with pytest.raises(ZeroDivisionError, match=f"slope: {fails_at}"):
        shows(Line(fails_at), alt="A line.", slope=[1, 2, 3, 4, 5])


def test_corners_are_drawn_under_test(shown, monkeypatch):
    monkeypatch.setenv("BOOK_STRICT", "1")
    draw = Line()
    explore(draw, alt="A line.", slope=[1, 2, 3], lift=[4, 5, 6])
    assert sorted(draw.calls) == [(1, 4), (1, 6), (2, 5), (3, 4), (3, 6)]


def test_the_build_lists_every_frame_with_the_last_slider_fastest(shown):
    lift = Slider("lift", [4, 5, 6], start=4)
    without_a_kernel.explore(Line(), alt="A line.", slope=[1, 2], lift=lift)
    page = shown[0]["text/html"]
    frames = re.search('data-frames="(.*?)"', page)[1].split()
    assert len(set(frames)) == 6 and frames[3] == re.search('src="(.*?)"', page)[1]


def test_too_many_positions_fail_before_anything_is_drawn(shown):
    draw = Line()
    with pytest.raises(ValueError, match="50 × 50 = 2,500 positions"):
        explore(draw, alt="A line.", slope=range(50), lift=range(50))
    assert not draw.calls


def test_a_pyplot_figure_is_drawn_and_closed(shown):
    from matplotlib import pyplot

    show(lambda: pyplot.subplots()[0], alt="Empty axes.")
    assert shown[0]["image/png"] and not pyplot.get_fignums()


@pytest.mark.parametrize("returns_it", [True, False])
def test_a_draw_that_ends_in_show_shows_no_figure_of_its_own(shown, monkeypatch, returns_it):
    from matplotlib import pyplot

    def draw(slope):
        fig = pyplot.figure(figsize=(2, 1))
        pyplot.plot([0, slope])
        pyplot.show()
        return fig if returns_it else None

    monkeypatch.setattr(pyplot, "show", lambda: shown.append("stray"))
    explore(draw, alt="A line.", slope=[1, 2, 3])
    picture, slider = shown[1].children
    slider.index = 2
    assert len(shown) == 2 and picture.value.startswith("<img") and not pyplot.get_fignums()


def test_a_start_is_found_despite_rounding(shown):
    explore(Line(), alt="A line.", slope=Slider("s", np.arange(0.1, 0.9, 0.1), start=0.3))
    assert shown[1].children[1].label == "0.3"


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: Slider("s", [1]), "at least two"),
        (lambda: Slider("s", [1, 2], start=3), "not among its values"),
        (lambda: Slider("s", [0.101, 0.102], format="{:.1f}"), "print alike"),
        (lambda: explore(Line(), alt=" ", slope=[1, 2]), "alt must say"),
        (lambda: explore(Line(), alt="A line."), "at least one slider"),
        (lambda: explore(lambda a: None, alt="Nothing.", a=[1, 2]), "must return a matplotlib"),
        (lambda: label(figure()[1], 0, 0, "text", "red", "top"), "side must"),
    ],
)
def test_mistakes_are_named(shown, mistake, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        mistake()


@pytest.mark.parametrize("changes", ["execution_count", "last_execution_result"])
def test_a_position_is_drawn_once_until_a_cell_is_run(shown, monkeypatch, changes):
    shell = SimpleNamespace(execution_count=1, last_execution_result=None)
    monkeypatch.setattr(_live, "get_ipython", lambda: shell)
    line, lift = Line(), 0
    explore(lambda slope: line(slope, lift), alt="A line.", slope=[1, 2, 3])
    picture, slider = shown[1].children

    def visit():
        slider.index = 2
        slider.index = 1
        return picture.value

    first = picture.value
    assert visit() == visit() == first and line.calls == [(2, 0), (3, 0)]
    lift = 5
    setattr(shell, changes, 2)
    assert visit() != first and line.calls[2:] == [(3, 5), (2, 5)]


def test_show_works_again_after_a_failed_drawing(shown):
    from matplotlib import pyplot

    before = pyplot.show, pyplot.Figure.show
    with pytest.raises(ZeroDivisionError):
        show(lambda: figure()[0].show() or 1 / 0, alt="Nothing.")
    assert (pyplot.show, pyplot.Figure.show) == before


def test_a_published_sliders_words_are_hidden_from_mathjax(shown):
    slider = Slider(r"<b>\(x\)", ["$0-$50", "$$"])
    without_a_kernel.explore(lambda band: figure()[0], alt="Axes.", band=slider)
    assert r'mathjax_ignore"><span>&lt;b&gt;\(x\)</span>' in shown[0]["text/html"]
