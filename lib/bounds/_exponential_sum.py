"""The chance that a weighted sum of independent Exp(1) variables is at most 0, in logs.

With M(s) = Π 1/(1 + s·aᵢ), that chance is the integral of M(s)/(2πi·s) along a vertical line
between 0 and the first pole. Through the saddle point the integrand is one smooth bump, and the
trapezoid rule gives about eleven digits. Two distinct weights, or very few, have exact forms.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._base import Floats, binomial

_SPACING = 0.2  # in widths of the bump. No pole is nearer than one width, so the error is e^(-10π)
_NEGLIGIBLE = 1e-12
_FURTHEST = 3e4  # widths. What lies beyond is bounded, and counted on the safe side
_WIDEST_RATIO = 1e100
_FEW = 24
_BLOCK = 2**13  # entries that stay in the processor's cache

Blocks: TypeAlias = list[tuple[Floats, Floats]]  # numbers, and how often each occurs


def log_chance_not_positive(weights: Floats, counts: Floats) -> float:
    """ln P(Σ aᵢEᵢ ≤ 0), where each weight occurs `counts` times."""
    deepest = -float(weights.min())
    if deepest <= 0:
        return -math.inf if weights.any() else 0.0
    # Lowering a weight is safe, and keeps every square finite.
    weights = np.minimum(weights, deepest * _WIDEST_RATIO)
    weights /= deepest
    kept = (weights < 0) | (weights > 1 / _WIDEST_RATIO)
    if not kept.all():
        weights, counts = weights[kept], counts[kept]
    highest = float(weights.max())
    if highest < 0:
        return 0.0
    if len(weights) == 2:
        return float(binomial.log_tail(counts[weights > 0][0], counts.sum() - 1, 1 / (1 + highest)))
    if counts.sum() <= _FEW:
        return _log_race(np.repeat(weights, counts.astype(int)).tolist())
    if counts @ weights >= 0:
        return _log_integral(_in_blocks(weights, counts), rounding=1)
    weights /= -highest  # the smaller tail has the narrower integrand
    log_other_tail = _log_integral(_in_blocks(weights, counts), rounding=-1)
    return math.log1p(-math.exp(log_other_tail)) + 0.0  # never -0.0


def _log_race(weights: list[float]) -> float:
    """Run the positive terms against the negative ones. Whichever ends first is dropped."""
    downs = [-weight for weight in weights if weight < 0]
    log_chances = [0.0] * (len(downs) + 1)  # for each number of negative terms that are left
    for up in (weight for weight in weights if weight > 0):
        log_chances[0] = -math.inf
        for left, down in enumerate(downs, 1):
            up_ends = log_chances[left] - math.log1p(up / down)
            down_ends = log_chances[left - 1] - math.log1p(down / up)
            log_chances[left] = float(np.logaddexp(up_ends, down_ends))
    return min(0.0, log_chances[-1])


def _log_integral(weights: Blocks, rounding: int) -> float:
    """Round up for 1 and down for -1. The lowest weight is -1, so the first pole is at s = 1."""
    saddle, width = _saddle(weights)
    log_height = -_total(weights, lambda a: np.log1p(saddle * a))
    if rounding < 0 and log_height < -40:
        return -math.inf  # Chernoff's bound says that it is lost beside 1
    # At s = saddle + i·t·width the integrand is its peak over Π (1 + i·t·rate). One factor is s.
    rates = [(width * a / (1 + saddle * a), counts) for a, counts in weights]
    rates.append((np.array([width / saddle]), np.ones(1)))
    reach, beyond = _reach(rates)
    nodes = _SPACING * np.arange(1, math.ceil(reach / _SPACING) + 1, dtype=np.float64)
    bump = np.exp(-_log_product(nodes, rates)).real
    area = _SPACING * (0.5 + bump.sum()) + rounding * (beyond + _NEGLIGIBLE)
    return log_height + math.log(area * width / (math.pi * saddle))


def _saddle(weights: Blocks) -> tuple[float, float]:
    """Where M(s)/s is least on (0, 1), and the bump's width. Any point near it will do.

    Each step is a pass over the weights, and Newton's method needs far fewer of them than brentq.
    """
    mean, variance = _total(weights, np.asarray), _total(weights, np.square)
    left, right = 0.0, 1.0
    s = min(0.5, (mean + math.sqrt(mean**2 + 4 * variance)) / (2 * variance))
    while True:
        descent, curvature = 1 / s, 1 / s**2
        for block, counts in weights:
            rates = block / (1 + s * block)
            descent += float(counts @ rates)
            curvature += float(counts @ rates**2)
        if descent**2 <= 1e-3 * curvature:
            return s, 1 / math.sqrt(curvature)
        left, right = (s, right) if descent > 0 else (left, s)
        s += descent / curvature
        # Where the 1/s term dominates, Newton's step only doubles s, so bisect a wide bracket.
        if not left < s < right or (right > 1e3 * left > 0 and descent > 0.5 / left):
            s = math.sqrt(left * right) or right / 2


def _reach(rates: Blocks) -> tuple[float, float]:
    """How far to integrate, and a bound on the area beyond.

    On log-log axes the integrand's size is concave, so it stays below its tangent.
    """
    reach = 11.0
    while True:
        log_size = steepness = 0.0
        for block, counts in rates:
            squares = (reach * block) ** 2
            log_size -= float(counts @ np.log1p(squares)) / 2
            steepness += float(counts @ (squares / (1 + squares)))
        beyond = math.exp(log_size) * reach / (steepness - 1) if steepness > 1 else math.inf
        if beyond < _NEGLIGIBLE or (reach > _FURTHEST and beyond < 1e-3):
            return reach, beyond
        reach *= 1.5


def _log_product(nodes: Floats, rates: Blocks) -> NDArray[np.complex128]:
    """Σ ln(1 + i·t·rate) at each node t.

    Few rates can be large, or the integrand would have died sooner. The rest share one power
    series, so the work is a few passes over the weights and not one for each node.
    """
    total, series, reach = np.zeros(len(nodes), complex), np.zeros(45), nodes[-1]
    for block, counts in rates:
        direct = (np.abs(block) > 0.4 / reach) | (len(block) < 10)
        pieces = math.ceil(direct.sum() * len(nodes) / (8 * _BLOCK))
        for piece in np.array_split(np.flatnonzero(direct), pieces) if pieces else ():
            x = np.outer(block[piece], nodes)
            total += counts[piece] @ np.log1p(x**2) / 2 + 1j * (counts[piece] @ np.arctan(x))
        if not direct.all():
            small, powers = np.where(direct, 0, reach * block), counts.copy()
            largest = max(np.abs(small).max(), 1e-9)
            for order in range(1, 3 + math.ceil(-36 / math.log(largest))):
                series[order] -= powers @ small / order
                powers *= small
    return total + np.polyval(np.trim_zeros(series[::-1], "f"), -1j * nodes / reach)


def _in_blocks(weights: Floats, counts: Floats) -> Blocks:
    starts = range(0, len(weights), _BLOCK)
    return [(weights[start : start + _BLOCK], counts[start : start + _BLOCK]) for start in starts]


def _total(blocks: Blocks, function: Callable[[Floats], Floats]) -> float:
    return math.fsum(counts @ function(block) for block, counts in blocks)
