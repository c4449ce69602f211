"""Probabilities that are positive, but too small for a float.

A zero in their place would hide a ratio, and so would a common floor. So a channel that `lib`
builds holds one of two stand-ins there, and whatever reads ratios off a channel allows for them.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .check import Floats

# In a mechanism's own channel, where two entries on the floor hide no ratio that is not elsewhere.
FLOOR = float(np.finfo(float).tiny)
# In a composed channel, where nothing is known of the ratios.
LOST = float(np.nextafter(FLOOR, 1))
_CLEAR = 1e-280  # an entry above this owes none of its digits to a stand-in


def is_stand_in(chances: Floats) -> NDArray[np.bool_]:
    return np.asarray((chances == FLOOR) | (chances == LOST))


def marking_losses(multiply: Callable[[Floats, Floats], Floats], a: Floats, b: Floats) -> Floats:
    """Take a product of channels, with `LOST` for each entry that underflow has spoilt."""
    with np.errstate(under="ignore"):
        product = multiply(a, b)
    least_a, least_b = (float(m.min(where=m > 0, initial=1.0)) for m in (a, b))
    if least_a * least_b > LOST:
        return product
    trusted = _CLEAR if is_stand_in(a).any() or is_stand_in(b).any() else LOST
    product[(product <= trusted) & (multiply(np.sign(a), np.sign(b)) > 0)] = LOST
    return product


def largest_log_ratio(above: Floats, below: Floats) -> float:
    """The largest ln(above / below), or infinity if a stand-in could hide a larger one."""
    possible = above > 0
    above, below = above[possible], below[possible]
    with np.errstate(divide="ignore"):
        ratios = np.log(above) - np.log(below)
    known = float(ratios.max(where=below != FLOOR, initial=0.0))
    return np.inf if ratios.max() > known or (below == LOST).any() else known
