"""What can still be claimed about a model after its test set was used."""

import bisect
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..._base import binomial, check, confidence_text, rounded
from ...bounds import certified_interval
from ._uses import Use

_MOST_EXAMPLES = 10**15  # a float holds every count up to here exactly
_MOST_USES = 10**6
_ASSUMPTIONS = (
    "The examples are independent draws from the population that you care about.",
    "Nothing else about the test set, its inputs included, reached the model.",
    "This is the one claim that you quote, not the best of several.",
    "Unless a use above pays for it, a worse score would not have made you try again.",
)


@dataclass(frozen=True, repr=False)
class Claim:
    """What `remaining_claim` found. It prints as a report.

    Attributes
    ----------
    accuracy : float
        The observed accuracy.
    lower, upper : float
        The ends of the interval.
    spent : float
        The price of the uses, in nats.
    useful : bool
        Whether `lower` is above the baseline.
    fresh_labels : int
        About so many new examples, used once, would certify as much if the model scored the same.
    hypotheses : tuple of str
        The assumptions, as sentences to check.
    summary : str
        The report as text.
    """

    accuracy: float
    lower: float
    upper: float
    spent: float
    useful: bool
    fresh_labels: int
    hypotheses: tuple[str, ...]
    summary: str

    def __repr__(self) -> str:
        return self.summary


def remaining_claim(
    successes: int, n: int, uses: Use | Iterable[Use], *, baseline: float = 0.5, delta: float = 0.05
) -> Claim:
    """What you can still claim about a model's true accuracy, given how you used its test set.

    The interval is `certified_interval` at the total price of the uses. It covers with probability
    at least 1 - delta, under the assumptions that the result lists. It is for counts: for a mean
    score, give that total price to `certified_mean`.

    Parameters
    ----------
    successes : int
        How many examples the final model got right.
    n : int
        The number of examples, at most 10^15.
    uses : Use or list of Use
        Everything that was done with the test set, in at most a million uses. An empty list says
        that it was untouched.
    baseline : float
        The accuracy that a claim must beat to be of any use, such as that of always guessing the
        commonest class. It does not affect the interval.
    delta : float
        The chance that the interval misses.

    Returns
    -------
    Claim
        The interval, the price and the assumptions.

    Examples
    --------
    >>> import lib
    >>> lib.remaining_claim(9000, 10_000, lib.Use.best_of(50, cap=None, feedback=False))
    With 95% confidence, the true accuracy is between 88.66% and 91.24%.
    Observed accuracy 90.00% on 10,000 examples, after:
          7.8 nats  best of 50 models, no cap
    About 2,183 fresh labels, used once, would certify as much at the same score.
    This holds only if:
    - The examples are independent draws from the population that you care about.
    ...
    """
    count = check.one_number("successes", successes, "[0, inf)")
    n = check.one_whole("n", n, least=1)
    if n > _MOST_EXAMPLES:
        raise ValueError(f"n is {n:.12g}, but the limit is {_MOST_EXAMPLES:,} examples")
    baseline = check.one_number("baseline", baseline, "[0, 1)")
    delta = check.one_error_chance(delta)
    uses = _as_uses(uses)

    spent = math.fsum(use.price(n) for use in uses)
    lower, upper = certified_interval(count, n, spent, delta)
    accuracy, useful = count / n, lower > baseline
    fresh = _fresh_labels(accuracy, lower, n, delta)
    assumed = tuple(dict.fromkeys([*_ASSUMPTIONS, *(use.hypothesis for use in uses)]))

    ends = f"{rounded(lower, 4, 'down'):.2%} and {rounded(upper, 4, 'up'):.2%}"
    lines = [
        f"With {confidence_text(delta)}, the true accuracy is between {ends}.",
        f"Observed accuracy {accuracy:.2%} on {n:,} examples, {'after:' if uses else 'used once.'}",
        *(f"{use.price(n):9,.1f} nats  {use.description}" for use in uses),
    ]
    if not useful:
        lines.append(f"Nothing useful can be claimed: the baseline is {baseline:.2%}.")
        lines.append("Label fresh examples, and use them once.")
    elif fresh < n:
        lines.append(
            f"About {fresh:,} fresh labels, used once, would certify as much at the same score."
        )
    lines += ["This holds only if:", *(f"- {sentence}" for sentence in assumed)]
    return Claim(accuracy, lower, upper, spent, useful, fresh, assumed, "\n".join(lines))


def _as_uses(uses: Any) -> list[Use]:
    # Text is iterable too, and "" must not pass for an untouched test set.
    several = isinstance(uses, Iterable) and not isinstance(uses, str | bytes)
    found = check.listed("uses", uses, _MOST_USES) if several else [uses]
    if not all(isinstance(use, Use) for use in found):
        raise ValueError("uses must be a Use or a list of them, such as [Use.scores(5, step=0.01)]")
    return found


def _fresh_labels(accuracy: float, lower: float, n: int, delta: float) -> int:
    def enough(size: int) -> bool:
        # A fractional count keeps the tail smooth in the number of examples, as bisection needs.
        return bool(binomial.log_tail(accuracy * size, size, lower) <= math.log(delta / 2))

    return bisect.bisect_left(range(n), True, lo=1, key=enough)
