"""Confidence limits on the leakage of a function that can be run but not tabulated."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base import Outputs, binomial, check, confidence_text, progress_line, rounded, unshared

_MOST_INPUTS = 2**20  # all are held in memory, each with a tally of its own
_MOST_RUNS = 10**10  # over all the inputs: many hours


@dataclass(frozen=True, repr=False)
class LeakageEstimate:
    """What `estimate_leakage` found. Printing it says what the limits do and do not cover.

    Attributes
    ----------
    lower : float
        A lower limit in nats, which also holds for any larger set of inputs.
    upper : float
        An upper limit in nats, for the inputs that were tried only.
    plug_in : float
        The leakage of the observed frequencies, in nats. It tends to be too high, and is often
        far above 0 for a mechanism that leaks nothing.
    delta : float
        At most this is the chance that either limit is wrong.
    inputs, runs, outputs : int
        How many inputs were tried, how often each was run, and how many distinct outputs came.

    Examples
    --------
    >>> import lib
    >>> lib.LeakageEstimate(0.38, 0.42, plug_in=0.4, delta=0.05, inputs=2, runs=10_000, outputs=2)
    Leakage is between 0.380 and 0.420 nats, with 95% confidence (10,000 runs of each input).
    The upper limit covers only the 2 inputs tried: others may leak more.
    """

    lower: float
    upper: float
    plug_in: float
    delta: float
    inputs: int
    runs: int
    outputs: int

    def __repr__(self) -> str:
        lower, upper = rounded(self.lower, 3, "down"), rounded(self.upper, 3, "up")
        text = (
            f"Leakage is between {lower:f} and {upper:f} nats, with "
            f"{confidence_text(self.delta)} ({self.runs:,} runs of each input).\n"
            f"The upper limit covers only the {self.inputs:,} inputs tried: others may leak more."
        )
        if self.outputs > self.runs and self.upper - self.lower > 0.1:
            text += (
                f"\nThere were {self.outputs:,} distinct outputs, too many for these runs: "
                "run more, or measure a version that rounds its output."
            )
        if self.outputs == 1:
            text += "\nEvery run gave the same output: does the mechanism return its result?"
        return text


def estimate_leakage(
    mechanism: Callable[[Any, np.random.Generator], Any],
    inputs: Iterable[Any],
    runs: int,
    rng: np.random.Generator,
    delta: float = 0.05,
    *,
    progress: bool = True,
) -> LeakageEstimate:
    """Run a mechanism many times, and put limits on its maximal leakage over the given inputs.

    With K inputs, the upper limit on e^leakage is the plug-in value plus
    √(K ln(2 / delta) / (2 runs)): the plug-in value is too high on average, and McDiarmid's
    inequality keeps it near its average. For the lower limit, half of the runs teach a guesser to
    name the input from the output. It is then scored on fresh runs of inputs drawn uniformly, and
    e^leakage is at least K times the exact binomial lower limit on its hit rate.

    Parameters
    ----------
    mechanism : callable
        ``mechanism(x, rng)`` returns one output: a number, text, None, an array, or a tuple, list,
        set, dict or dataclass of them. Calls must be independent. Each gets a copy of x, with its
        own lists, dicts and arrays, but must not change any other kind of object in it. Outputs
        are compared for equality, so with continuous ones the limits are valid but say nothing.
        The order of a dict or a set counts too, and a mix of 0.0 and -0.0 is refused, since they
        print differently. Other equal values, such as 1 and 1.0, are one output, and so are a
        list and a tuple of the same values: return text if text is what you publish. An object
        that is compared by identity is one output, even if it changes between runs.
    inputs : iterable
        From 2 to 2^20 inputs, chosen before these runs.
    runs : int
        The runs of each input, at least 2, fixed in advance. An input that the uniform draw
        favours gets a few more. Narrow limits need many more runs than inputs or outputs. Inputs
        times runs may be at most 10^10.
    rng : numpy.random.Generator
        The source of all randomness, passed on to the mechanism.
    delta : float
        Both limits hold together with probability at least 1 − delta.
    progress : bool
        Whether to report progress on standard output once two seconds have passed.

    Returns
    -------
    LeakageEstimate
        Its `lower` and `upper` are in nats. The upper limit covers only the inputs tried.

    Examples
    --------
    >>> import numpy as np
    >>> import lib
    >>> def survey(answer, rng):
    ...     return answer if rng.random() < 0.75 else 1 - answer
    >>> rng = np.random.default_rng(0)
    >>> found = lib.estimate_leakage(survey, [0, 1], 10_000, rng, delta=1e-6)
    >>> print(0.3 < found.lower < np.log(1.5) < found.upper < 0.5)
    True
    """
    runs, delta = check.one_whole("runs", runs, least=2), check.one_error_chance(delta)
    if not callable(mechanism):
        raise ValueError(
            "mechanism must be a function of (x, rng): for a matrix, use maximal_leakage"
        )
    secrets = check.listed("inputs", inputs, _MOST_INPUTS) if np.iterable(inputs) else []
    k, training = len(secrets), runs // 2
    if k < 2:
        raise ValueError("inputs must list two or more inputs for the mechanism to tell apart")
    if k * runs > _MOST_RUNS:
        raise ValueError(
            f"{k:,} inputs times {runs:.12g} runs is above the limit of {_MOST_RUNS:,}"
        )
    # Drawing the inputs, not taking each equally often, makes the hits exactly binomial.
    trials = k * (runs - training)
    tests = check.generator(rng).multinomial(trials, np.full(k, 1 / k)).tolist()
    total, outputs = sum(max(runs, training + tested) for tested in tests), Outputs()

    def run(x: Any) -> Hashable:
        # A mechanism that changed its input in place would blur the inputs, and hide its leak.
        output = mechanism(unshared(x), rng)
        advance(1)
        return outputs.key(output)

    with progress_line(total, "runs", bool(progress)) as advance:
        counts = [Counter(run(x) for _ in range(training)) for x in secrets]
        guess, hits = _likeliest_inputs(counts), 0
        for row, (x, tested) in enumerate(zip(secrets, tests, strict=True)):
            for number in range(max(runs - training, tested)):
                y = run(x)
                hits += number < tested and guess.get(y, 0) == row
                if number < runs - training:
                    counts[row][y] += 1

    best, log_level = _likeliest_inputs(counts), math.log(delta) - math.log(2)
    plug_in = sum(counts[row][y] for y, row in best.items()) / runs
    upper = min(k, plug_in + math.sqrt(-k * log_level / (2 * runs)))
    lower = min(upper, max(1.0, k * float(binomial.lower_limit(hits, trials, log_level))))
    return LeakageEstimate(
        math.log(lower), math.log(upper), math.log(plug_in), delta, k, runs, len(best)
    )


def _likeliest_inputs(counts: list[Counter[Hashable]]) -> dict[Hashable, int]:
    """For each output seen, the row that gave it most often."""
    best: dict[Hashable, int] = {}
    for row, seen in enumerate(counts):
        for y, count in seen.items():
            if y not in best or count > counts[best[y]][y]:
                best[y] = row
    return best
