"""Tying a ledger to the test set that it was made for."""

import math
import os
from typing import NamedTuple

from ._account import Ledger
from ._format import Header, Settings, now
from ._format_1 import short_hash

_USUAL_DELTA = 0.05


class Owner(NamedTuple):
    """A test set, as far as its ledger must recognize it. The bytes are spellings, to be hashed."""

    n: int
    delta: float | None  # these two are None if they are to be taken from the ledger
    already_spent: float | None
    cluster_count: int | None
    labels: bytes
    clusters: bytes | None
    ids: bytes | None = None
    # With ids, the rows above are in the order of their ids. Here they are in the order given.
    as_given: "Owner | None" = None


def open_for(owner: Owner, place: str | os.PathLike[str], new_salt: str | None) -> Ledger:
    """Open this owner's ledger. With a salt, make it."""
    blank = None
    if new_salt:
        labels, clusters, ids = _hashes(owner, new_salt)
        settings = Settings(now(), owner.already_spent or 0.0, owner.cluster_count, clusters, ids)
        blank = Header(owner.n, owner.delta or _USUAL_DELTA, new_salt, labels), settings
    ledger = Ledger(place, blank)

    def with_ids(questions: int) -> Settings:
        if ledger.settings.ids_hash:  # another process was quicker
            return ledger.settings
        _check(owner.as_given or owner, ledger)
        labels, clusters, ids = _hashes(owner, ledger.header.salt)
        return ledger.settings._replace(
            clusters_hash=clusters,
            ids_hash=ids,
            labels_by_id_hash=labels,
            questions_before_ids=questions,
        )

    if owner.ids and not ledger.settings.ids_hash:
        ledger.amend(with_ids)
    _check(owner, ledger)
    ledger.pinned = True
    return ledger


def _hashes(owner: Owner, salt: str) -> tuple[str, str | None, str | None]:
    return (
        short_hash(salt, "labels", owner.labels),
        short_hash(salt, "clusters", owner.clusters) if owner.clusters else None,
        short_hash(salt, "ids", owner.ids) if owner.ids else None,
    )


def _check(owner: Owner, ledger: Ledger) -> None:
    header, settings = ledger.header, ledger.settings
    labels, clusters, ids = _hashes(owner, header.salt)
    changed = (
        "Did the split change? Deleting the ledger would forget what these rows have given away. "
        "To add rows or mend labels, open it as it was, retire() it, and give the result to a new "
        "ledger as already_spent"
    )
    # With clusters the number of rows is a statistic of the sample, and has not been paid for.
    sizes = "" if settings.clusters else f" ({header.n} rows, against {owner.n} here)"
    carried = settings.already_spent if owner.already_spent is None else owner.already_spent
    if settings.ids_hash and not ids:
        fault = "rows with ids: pass the same ids="
    elif ids != settings.ids_hash:
        fault = f"other ids{sizes}: pass the ids it was made for. {changed}"
    elif (owner.n, labels) != (header.n, settings.labels_by_id_hash or header.labels_hash):
        order = "" if ids else ", or for these in another order"
        fault = f"other labels{sizes}{order}: pass the labels it was made for. {changed}"
    elif owner.delta not in (None, header.delta):
        fault = f"delta={header.delta}, not {owner.delta}: leave delta out"
    elif not math.isclose(carried, settings.already_spent, rel_tol=1e-12):
        fault = f"already_spent={settings.already_spent}, not {carried}: leave already_spent out"
    elif clusters and not settings.clusters:
        fault = "rows without clusters: retire() it, and carry its nats into a new ledger"
    elif clusters != settings.clusters_hash:
        fault = f"rows in {settings.clusters:,} clusters: pass the same clusters="
    else:
        return
    raise ValueError(f"ledger {ledger.place} was made for {fault}")
