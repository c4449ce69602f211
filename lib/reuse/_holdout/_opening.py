"""Making a test set's ledger, or opening one and checking that it was made for this test set."""

import math
import os

from .._ledger import Header, Ledger, Settings, now
from ._fingerprints import TestSetFingerprint, fingerprint
from ._test_set import TestSet

_USUAL_DELTA = 0.05
_CHANGED = (
    "Did the split change? Deleting the ledger would forget what was spent on it. "
    "To add examples or mend labels, open it as it was, retire() it, and give the result to a new "
    "ledger as already_spent"
)


def create_ledger(
    place: str | os.PathLike[str],
    test_set: TestSet,
    delta: float | None,
    already_spent: float | None,
    salt: str,
) -> Ledger:
    test_set.check_no_id_repeats({})  # an older ledger opens all the same, to replay
    labels, clusters, ids = fingerprint(test_set, salt)
    count = None if test_set.clusters is None else int(test_set.clusters.max()) + 1
    header = Header(test_set.n, delta or _USUAL_DELTA, salt, labels)
    return Ledger(place, (header, Settings(now(), already_spent or 0.0, count, clusters, ids)))


def open_ledger(
    place: str | os.PathLike[str],
    test_set: TestSet,
    delta: float | None,
    already_spent: float | None,
) -> Ledger:
    """A delta or an already_spent of None is whatever the ledger has."""
    ledger = Ledger(place)
    hashes = fingerprint(test_set, ledger.header.salt)
    if test_set.ids and not ledger.settings.ids_hash:
        as_given = fingerprint(test_set, ledger.header.salt, by_id=False)
        _check(ledger, test_set.n, as_given, delta, already_spent)
        labels, clusters, ids = hashes
        ledger.add_ids(
            ledger.settings._replace(labels_by_id_hash=labels, clusters_hash=clusters, ids_hash=ids)
        )
    _check(ledger, test_set.n, hashes, delta, already_spent)
    return ledger


def _check(
    ledger: Ledger, n: int, hashes: TestSetFingerprint, delta: float | None, carried: float | None
) -> None:
    header, settings, (labels, clusters, ids) = ledger.header, ledger.settings, hashes
    # With clusters the number of examples is a statistic of the sample, and has not been paid for.
    sizes = "" if settings.clusters else f" ({header.n} examples, against {n} here)"
    if settings.ids_hash and not ids:
        fault = "examples with ids: pass the same ids="
    elif ids != settings.ids_hash:
        fault = (
            f"other ids{sizes}: pass the ids it was made for, of the same type. A file's "
            "00101 is read as 101, unless you pass dtype={'id': str}. " + _CHANGED
        )
    elif (n, labels) != (header.n, settings.labels_by_id_hash or header.labels_hash):
        order = "" if ids else ", or for these in another order"
        fault = f"other labels{sizes}{order}: pass the labels it was made for. {_CHANGED}"
    elif delta not in (None, header.delta):
        fault = f"delta={header.delta}, not {delta}: leave delta out"
    elif carried is not None and not math.isclose(carried, settings.already_spent, rel_tol=1e-12):
        fault = f"already_spent={settings.already_spent}, not {carried}: leave already_spent out"
    elif clusters and not settings.clusters:
        fault = "examples without clusters: retire() it, and carry its nats into a new ledger"
    elif clusters != settings.clusters_hash:
        fault = f"examples in {settings.clusters:,} clusters: pass the same clusters="
    else:
        return
    raise ValueError(f"ledger {ledger.place} was made for {fault}")
