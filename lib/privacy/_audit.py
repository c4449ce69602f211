"""A lower confidence limit on the ε of a mechanism that can only be run."""

import math
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy

from .._base import (
    Floats,
    binomial,
    check,
    confidence_text,
    output_key,
    progress_line,
    rounded,
    unshared,
)
from ._events import Among, Beyond, numbers, size

_MOST_ENTRIES = 5_000_000  # runs times the entries of an output: up to a gigabyte
_SEARCH_PENALTY = 5.0  # nats off the level while choosing, or a lucky rare event would win


class _Statistic(NamedTuple):
    scores: Floats  # for each run, with a row for each input
    make_event: Callable[[float, bool], Container[Any]]  # from a bar, and whether to be above it
    # A fitted score is high for the first input. Leaving a run out pushes its score the other
    # way, so a search in the other direction would find a leak that is not there.
    fitted: bool = False


@dataclass(frozen=True, repr=False)
class EpsilonAudit:
    """What `audit_epsilon` found. Printing it shows the evidence.

    Attributes
    ----------
    lower : float
        A lower limit on ε, in nats. It is 0 if the runs show nothing.
    event : container
        The set of outputs that shows it. Print it, or ask ``output in event``.
    hits : tuple of int
        How often the event happened on the first input, and on the second.
    counted : int
        The runs of each input that were counted. The others chose the event.
    dp_delta : float
        The δ of differential privacy at which the limit holds.
    delta : float
        At most this is the chance that the limit is wrong.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> lib.audit_epsilon(lambda x, rng: x, "yes", "no", 200, np.random.default_rng(0))
    Epsilon is at least 3.281, with 95% confidence. An audit gives no upper limit.
    Event: output in {'yes'}
    It happened in 100 of 100 runs on the first input, and in 0 on the second.
    """

    lower: float
    event: Container[Any]
    hits: tuple[int, int]
    counted: int
    dp_delta: float
    delta: float

    def __repr__(self) -> str:
        at_delta = f" at dp_delta = {self.dp_delta:g}" if self.dp_delta else ""
        return (
            f"Epsilon is at least {rounded(self.lower, 3, 'down'):f}{at_delta}, with "
            f"{confidence_text(self.delta)}. An audit gives no upper limit.\n"
            f"Event: {self.event!a}\n"
            f"It happened in {self.hits[0]:,} of {self.counted:,} runs on the first input, "
            f"and in {self.hits[1]:,} on the second."
        )


def audit_epsilon(
    mechanism: Callable[[Any, np.random.Generator], Any],
    first: Any,
    second: Any,
    runs: int,
    rng: np.random.Generator,
    *,
    dp_delta: float = 0,
    delta: float = 0.05,
) -> EpsilonAudit:
    """Run a mechanism on two neighbouring inputs, and put a lower limit on its ε.

    Half of the runs choose an event, and the input on which it is likelier. The other half count
    it. With exact binomial limits at delta / 2, a lower one ℓ on that input and an upper one u on
    the other, ε is at least ln((ℓ − dp_delta) / u).

    The events tried are sets of outputs, thresholds on each number in an output, and thresholds
    on one weighted sum of those numbers. To try another feature, have the mechanism return it.
    A limit above the claimed ε refutes the claim. One below it proves nothing: the leak may be
    rare, need other inputs, or lie in an event that was not tried.

    In a terminal or a notebook, an audit that takes over two seconds shows its progress.

    Parameters
    ----------
    mechanism : callable
        ``mechanism(x, rng)`` returns one output: a number, text, None, an array, a tensor, a
        table, or a list, set, dict or dataclass of them. Kinds and lengths may vary between runs.
        All NaNs count as one output, as do equal values such as 1 and 1.0, or 0.0 and -0.0:
        return text if text is what you publish. Calls must be independent. Each gets a copy of x,
        with its own lists, dicts and arrays, but must not change any other kind of object in it.
        Its exceptions are passed on: to audit them, return their text.
    first, second : object
        Two inputs, chosen before these runs. That they are neighbours is for you to ensure.
    runs : int
        The runs of each input, at least 2, fixed in advance. Runs times the entries of an output
        may be at most 5,000,000. At 95% confidence the limit cannot exceed about ln(runs / 7).
    rng : numpy.random.Generator
        Passed on to the mechanism. The audit itself draws nothing.
    dp_delta : float
        The δ of the claim that the mechanism is (ε, δ)-DP.
    delta : float
        The limit holds with probability at least 1 − delta. If you run several audits and report
        the highest limit, divide it by their number.

    Returns
    -------
    EpsilonAudit
        Its `lower` is in nats, and its `event` is the evidence.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> def count(x, rng):  # said to be 1-DP, but with half of the noise that it needs
    ...     return sum(x) + rng.laplace(scale=0.5)
    >>> rng = np.random.default_rng(0)
    >>> found = lib.audit_epsilon(count, [1, 0, 1], [1, 0], 20_000, rng)
    >>> 1.5 < found.lower < 2
    True
    """
    if not callable(mechanism):
        raise ValueError("mechanism must be a function of (x, rng): for a matrix, use dp_epsilon")
    runs, rng = check.one_whole("runs", runs, least=2), check.generator(rng)
    dp_delta = check.one_number("dp_delta", dp_delta, "[0, 1)")
    delta = check.one_error_chance(delta)
    if runs > _MOST_ENTRIES:
        raise ValueError(f"runs is {runs:.12g}, above the limit of {_MOST_ENTRIES:,}")
    counted, log_level = runs - runs // 2, math.log(delta) - math.log(2)

    def run(x: Any) -> Any:
        output = mechanism(unshared(x), rng)
        if size(output) * runs > _MOST_ENTRIES:
            raise ValueError(
                f"{runs:,} runs times an output of {size(output):,} entries is above the limit of "
                f"{_MOST_ENTRIES:,}: return only the entries, or the sum, that the record moves"
            )
        advance(1)
        return output

    with progress_line(2 * runs, "runs") as advance:
        keys = [output_key(run(x), coarse=True) for _ in range(runs // 2) for x in (first, second)]
        event, likelier = _best_event([keys[::2], keys[1::2]], dp_delta, log_level)
        hits = [0, 0]
        for _ in range(counted):
            hits[0] += run(first) in event
            hits[1] += run(second) in event

    at_least = float(binomial.lower_limit(hits[likelier], counted, log_level))
    at_most = float(binomial.upper_limit(hits[1 - likelier], counted, log_level))
    lower = math.log(max(1.0, (at_least - dp_delta) / at_most))
    return EpsilonAudit(lower, event, (hits[0], hits[1]), counted, dp_delta, delta)


def _best_event(
    samples: list[list[Hashable]], dp_delta: float, log_level: float
) -> tuple[Container[Any], int]:
    """The event that promises the highest limit, and the input on which it is likelier.

    Nothing here bears on the limit's validity, only on its height.
    """
    at_least = _rough_lower_limits(len(samples[0]), log_level - _SEARCH_PENALTY)
    at_most = 1 - at_least[::-1]

    def candidates() -> Iterator[tuple[float, Callable[[], Container[Any]], int]]:
        for scores, make_event, fitted in [_by_frequency(samples), *_by_size(samples)]:
            rows = [np.sort(row[~np.isnan(row)]) for row in scores]
            bars = np.unique(np.concatenate(rows))
            reached = {
                True: [len(row) - row.searchsorted(bars) for row in rows],
                False: [row.searchsorted(bars, side="right") for row in rows],
            }
            for above, hits in reached.items():
                for likelier in [int(not above)] if fitted else [0, 1]:
                    ratios = (at_least[hits[likelier]] - dp_delta) / at_most[hits[1 - likelier]]
                    bar = float(bars[ratios.argmax()])
                    yield ratios.max(), partial(make_event, bar, above), likelier

    _, make_best, likelier = max(candidates(), key=lambda candidate: candidate[0])
    return make_best(), likelier


def _rough_lower_limits(n: int, log_level: float) -> Floats:
    """The binomial lower limit for each count from 0 to n, interpolated between exact ones."""
    near_an_end = np.geomspace(1, n + 1, 100).round() - 1
    counts = np.union1d(near_an_end, n - near_an_end)
    limits = scipy.special.betaincinv(counts, n - counts + 1, math.exp(max(log_level, -100)))
    return np.asarray(np.interp(np.arange(n + 1), counts, np.nan_to_num(limits)))


def _by_frequency(samples: list[list[Hashable]]) -> _Statistic:
    """Score an output by the ratio of its counts on the two inputs.

    Each run is scored with itself left out. Otherwise every output that came only once would
    look like perfect evidence, and continuous outputs all come only once.
    """
    on_first, on_second = map(Counter, samples)
    scores = [
        [on_first[key] / (on_second[key] + 1) for key in samples[0]],
        [(on_first[key] + 1) / on_second[key] for key in samples[1]],
    ]

    def make_event(bar: float, above: bool) -> Among:
        def passes(key: Hashable) -> bool:
            ratio = (on_first[key] + 1) / (on_second[key] + 1)
            return ratio >= bar if above else ratio <= bar

        seen, unseen = on_first + on_second, passes(object())
        return Among(frozenset(key for key in seen if passes(key) != unseen), not unseen)

    return _Statistic(np.array(scores), make_event, fitted=True)


def _by_size(samples: list[list[Hashable]]) -> Iterator[_Statistic]:
    """Score an output by each of its numbers, by how many it has, and by their weighted sum."""
    keys = samples[0] + samples[1]
    seen = Counter(path for key in keys for path, _ in numbers(key))
    # Dicts may have new names on every run, and a column for each would not fit.
    paths = [path for path, _ in seen.most_common(_MOST_ENTRIES // len(keys))]
    column = {path: place for place, path in enumerate(paths)}
    flat, lengths = np.full((len(keys), len(paths)), np.nan), np.zeros(len(keys))
    for row, key in enumerate(keys):
        for path, number in numbers(key):
            lengths[row] += 1
            if path in column:
                flat[row, column[path]] = number
    table = flat.reshape(2, len(keys) // 2, len(paths))

    for path, place in column.items():
        yield _Statistic(table[:, :, place], partial(Beyond, {path: 1.0}))
    yield _Statistic(lengths.reshape(2, -1), partial(Beyond, None))
    with np.errstate(all="ignore"):
        weights, sums = _discriminant(table)
    if np.count_nonzero(weights) > 1 and np.isfinite(sums).all():
        used = {path: float(w) for path, w in zip(paths, weights, strict=True) if w}
        yield _Statistic(sums, partial(Beyond, used), fitted=True)


def _discriminant(table: Floats) -> tuple[Floats, Floats]:
    """Weigh each entry by its shift over its variance, and sum each run with itself left out."""
    means, variances = table.mean(axis=1), table.var(axis=1).mean(axis=0)
    weights = (means[0] - means[1]) / variances
    usable = np.isfinite(weights) & np.isfinite(variances)
    table, means, variances = table[:, :, usable], means[:, usable], variances[usable]
    own_weights = (table - means[:, None]) / variances / (table.shape[1] - 1)
    own_share = (own_weights * (table - means.mean(axis=0))).sum(axis=2)
    return np.where(usable, weights, 0), table @ weights[usable] - [[1], [-1]] * own_share
