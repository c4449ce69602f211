"""Past uses of a test set and their prices, the claim that remains, and plans for a new one."""

from ._claim import Claim, remaining_claim
from ._planner import Advice, choose_method, labels_needed, smallest_gain
from ._power import wins_needed
from ._uses import FIRST_FAILURE, Use
