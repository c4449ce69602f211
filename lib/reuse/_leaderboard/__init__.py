"""Many candidates on one test set: intervals, ranks and contenders that allow for the choice."""

from ._ranking import leaderboard
from ._result import Leaderboard
