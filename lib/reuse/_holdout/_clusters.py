"""Examples that come in clusters: numbering them, and which of two readings a claim is about."""

from typing import Any, NamedTuple

import numpy as np

from ..._base import check
from ._columns import Codes, Column, distinct_values, is_missing, look_up

_LARGEST_POOL = 10**9
CHOOSE_A_READING = (
    "Pass pool_up_to=M for the metric of all the examples together, as scikit-learn gives it, "
    "where a cluster of more than M counts as M. Take M from the design or the training data. "
    "Or pass per_cluster=True to count each cluster once, whatever its size"
)
REPEATED_ID = (
    "an id repeats in the pandas index, or in each of its levels. Rows about one item are not "
    "independent: pass each row's item as clusters=. If the rows are separate draws, as after "
    "pandas.concat, give each its own id, as with .reset_index(drop=True)"
)


class Reading(NamedTuple):
    """What the caller said a clustered claim is about. With neither, nothing was said."""

    pool_up_to: int | None = None
    per_cluster: bool = False

    @property
    def chosen(self) -> bool:
        return self.per_cluster or self.pool_up_to is not None


def checked_reading(clusters: Any, pool_up_to: int | None, per_cluster: bool) -> Reading:
    if isinstance(pool_up_to, bool | np.bool_):
        raise ValueError("pool_up_to is the most examples that a cluster may count as, such as 50")
    most = None if pool_up_to is None else check.one_whole("pool_up_to", pool_up_to, least=1)
    if most and most > _LARGEST_POOL:
        raise ValueError(f"pool_up_to is {most:.12g}, but the limit is {_LARGEST_POOL:,}")
    reading = Reading(most, check.true_or_false("per_cluster", per_cluster))
    if reading.pool_up_to and reading.per_cluster:
        raise ValueError("pool_up_to and per_cluster=True are different claims: pass only one")
    if reading.chosen and clusters is None:
        raise ValueError("pool_up_to and per_cluster need clusters=, with each example's cluster")
    return reading


def cluster_codes(name: str, column: Column) -> Codes:
    """Number the clusters as they first appear, so that their names do not matter.

    An example whose cluster is missing gets `UNKNOWN`.
    """
    if column.dtype.kind in "iu":
        _, firsts, codes = np.unique(column, return_index=True, return_inverse=True)
        return np.asarray(firsts.argsort().argsort()[codes])
    column = column.astype(object)  # dates will do too
    present = [value for value in distinct_values(name, column) if not is_missing(value)]
    return look_up(name, column, {value: code for code, value in enumerate(present)})
