"""What every folder needs: reading and checking input, binomial tails, and safe-side search.

Four modules are offered whole, since their names read best with a prefix: ``check.whole(...)``.
"""

from . import binomial, check, tables, underflow
from ._distributions import (
    WAY_OUT,
    as_channel,
    as_distribution,
    as_prior,
    channel_and_envelope,
    check_channel_size,
    row_blocks,
)
from ._locking import fork_safe_lock
from ._progress import is_strict, progress_hidden, progress_line, with_progress
from ._rounding import confidence_text, rounded
from ._search import smallest_safe
from ._values import Fields, Outputs, as_key, as_mapping, output_key, unshared
from .check import Broadcast, Floats, plain
