"""What every folder needs: reading and checking input, binomial tails, and safe-side search."""

from ._alignment import (
    Axis,
    aligned,
    broadcasts_by_label,
    check_not_row_numbers,
    check_same_index,
    in_order_of,
    indexes_of,
    is_default,
    is_named,
    labels_of,
    looks_like_row_numbers,
    repeats_an_id,
)
from ._arrays import as_array, as_key, is_array, is_container, unshared
from ._binomial import log_pmf, log_tail, lower_limit, upper_limit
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
from ._numbers import (
    Broadcast,
    Floats,
    as_floats,
    check_name,
    error_chance,
    generator,
    in_range,
    listed,
    one_error_chance,
    one_number,
    one_whole,
    plain,
    score_range,
    true_or_false,
    whole,
)
from ._outputs import Fields, Outputs, as_mapping, output_key
from ._progress import is_strict, progress_hidden, progress_line, with_progress
from ._rounding import confidence_text, rounded
from ._search import smallest_safe
from ._underflow import FLOOR, LOST, is_stand_in, largest_log_ratio, marking_losses
