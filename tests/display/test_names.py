"""A reader's names are drawn as text, and never typeset."""

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import lib
from lib.display import draw_channel, draw_leaderboard, figure


def channel(ax, name):
    draw_channel(ax, np.eye(2), [name, "a"], [name, "b"])
    return ax.get_yticklabels()[0], ax.get_xticklabels()[0]


def board(ax, name):
    draw_leaderboard(ax, lib.leaderboard({name: [1], "a": [0]}, rng=np.random.default_rng(0)))
    return ax.get_yticklabels()[:1]


@pytest.mark.parametrize("name", ["$0-$50", "$$", r"$\oops$", r"a\$b"])
@pytest.mark.parametrize("draw", [channel, board])
def test_a_name_takes_the_room_of_its_own_letters(draw, name):
    fig, ax = figure()
    labels = draw(ax, name)
    FigureCanvasAgg(fig).draw()
    for drawn in labels:
        literal = ax.text(0, 0, name, parse_math=False, size=drawn.get_size())
        assert drawn.get_window_extent().width == pytest.approx(literal.get_window_extent().width)
