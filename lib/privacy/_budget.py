"""A privacy budget that runs out."""

import os
from fractions import Fraction
from typing import Any, Self

from .._base import check, fork_safe_lock

_ROUNDING = Fraction(1, 2**53)  # the relative error of one operation on floats
_LOCK = fork_safe_lock()  # shared, so that a budget can still be pickled


class Budget:
    """A total ε and δ, spent by basic composition: the costs add up.

    Every spend must protect the same neighbours. Sums are exact, and forgive only the rounding
    of the numbers passed in: under 6.7e-16 of the total, however many spends there are.

    Threads may share a budget, and a copy is the same budget. A forked child, or a worker process
    that was sent one, is refused when it spends. A budget that you pickle and load later goes on
    from where it was saved, so load it once and drop the original.

    Parameters
    ----------
    epsilon : float
        The total ε, in nats.
    delta : float
        The total δ, below 1.

    Examples
    --------
    >>> import lib
    >>> budget = lib.Budget(1)
    >>> for _ in range(11):
    ...     budget.spend(1 / 11)
    >>> budget.spend(0.01)
    Traceback (most recent call last):
    ValueError: cannot spend epsilon=0.01: the budget has 0.0 left
    """

    def __init__(self, epsilon: float, delta: float = 0) -> None:
        self._total = _exactly(epsilon, delta)
        self._left = dict(self._total)
        self._process: int | None = os.getpid()

    @property
    def remaining_epsilon(self) -> float:
        """The ε not yet spent."""
        return max(0.0, float(self._left["epsilon"]))

    @property
    def remaining_delta(self) -> float:
        """The δ not yet spent."""
        return max(0.0, float(self._left["delta"]))

    def spend(self, epsilon: float, delta: float = 0) -> None:
        """Pay for a release, before making it. If either part is too large, nothing is spent."""
        costs = _exactly(epsilon, delta)
        if os.getpid() != self._process:
            raise ValueError(
                "this budget belongs to another process, which would never see the spend: spend "
                "there, and send each worker the epsilon that was paid for it"
            )
        with _LOCK:
            for name, cost in costs.items():
                left = max(Fraction(0), self._left[name])
                if not _affordable(cost, left, self._total[name]):
                    has = float(f"{float(left):.15g}")  # 0.2, and not 0.19999999999999996
                    raise ValueError(
                        f"cannot spend {name}={float(cost)}: the budget has {has} left"
                    )
            self._left = {name: self._left[name] - cost for name, cost in costs.items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A saved budget passes to whoever loads it. One sent to a worker belongs to nobody."""
        import multiprocessing  # slow to import, and seldom needed

        vars(self).update(state)
        sender, parent = state.get("_process", -1), multiprocessing.parent_process()
        sent_to_worker = sender is None or (parent is not None and parent.pid == sender)
        self._process = None if sent_to_worker else os.getpid()

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        epsilon, delta = self.remaining_epsilon, self.remaining_delta
        return f"<Budget: epsilon = {epsilon:g} and delta = {delta:g} left>"


def _affordable(cost: Fraction, left: Fraction, total: Fraction) -> bool:
    """Forgive the rounding of a cost and of the total, and four more for working out shares."""
    roundings = 2 if left == total else 6
    return not cost or (left > 0 and cost - left < roundings * _ROUNDING * total)


def _exactly(epsilon: float, delta: float) -> dict[str, Fraction]:
    return {
        "epsilon": Fraction(check.one_number("epsilon", epsilon, "[0, inf)")),
        "delta": Fraction(check.one_number("delta", delta, "[0, 1)")),
    }
