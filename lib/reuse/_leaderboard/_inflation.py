"""The bootstrap's estimate of the winner's curse."""

import numpy as np

from ..._base import Floats, progress_line

_RESAMPLES = 1000
_BLOCK = 2**20  # resampled examples held at a time
# With more rows than this, of two values and in no more columns than this, most rows repeat.
_MANY_ROWS, _FEW_COLUMNS = 100_000, 16


def inflation(table: Floats, weights: Floats, two_valued: bool, rng: np.random.Generator) -> float:
    """Let the table play the population, and average the luck of each resample's winner.

    Luck is measured from the leader's. That averages 0, so taking it off only removes noise.
    A mean is a total of the table over that of the weights, which are 1 unless examples are pooled.
    """
    k, n = table.shape
    gaps = table - table[table.mean(axis=1).argmax()]
    true_gaps, luck, shares = gaps.sum(axis=1) / weights.sum(), 0.0, None
    if two_valued and n > _MANY_ROWS and k <= _FEW_COLUMNS:
        # Drawing a count for each distinct row gives the same distribution with far fewer draws.
        patterns = 2.0 ** np.arange(k) @ (table > table.min())
        _, firsts, repeats = np.unique(patterns, return_index=True, return_counts=True)
        gaps, weights, shares = gaps[:, firsts], weights[firsts], repeats / n
    step = max(1, _BLOCK // len(weights))
    with progress_line(_RESAMPLES, "resamples") as advance:
        for done in range(0, _RESAMPLES, step):
            size = min(step, _RESAMPLES - done)
            if shares is None:
                drawn = rng.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
                counts = np.bincount(drawn.ravel(), minlength=size * n).astype(float)
            else:
                counts = rng.multinomial(n, shares, size).astype(float)
            counts = counts.reshape(size, -1)
            resampled = counts @ gaps.T / (counts @ weights[:, None])
            luck += (resampled.max(axis=1) - true_gaps[resampled.argmax(axis=1)]).sum()
            advance(size)
    return max(0.0, float(luck) / _RESAMPLES)
