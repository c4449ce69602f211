"""What a ledger stores, and the checksums that chain it. Stored ledgers depend on every one.

A new setting, detail or kind of query is one more key or word, which this release refuses.
"""

import hashlib
import json
import os
import sqlite3
from typing import Any, NamedTuple

from ._errors import damaged, too_new
from ._migrations import APPLICATION_ID, FORMAT_1, LATEST, upgrade, version_of

FAILED = "failed"
CERTIFYING = ("certify", "certify_all")
CLOSING = (*CERTIFYING, "retire")
_KINDS = ("beats", "passes", "score", FAILED, *CLOSING)
_DETAILS = {"metric", "margin", "where", "pool_up_to", "method", "parts", "answers"}
_PART_DETAILS = {"key", "metric", "where", "pool_up_to", "predictions"}


class Header(NamedTuple):
    """The columns of the table `holdout` that never change."""

    n: int
    delta: float
    salt: str
    labels_hash: str


class Settings(NamedTuple):
    """The keys of the column `settings`. The defaults are what a ledger of format 1 means."""

    created: str | None = None
    already_spent: float = 0.0
    clusters: int | None = None
    clusters_hash: str | None = None
    ids_hash: str | None = None
    # For a ledger that took on ids later: its labels in their order, and the queries until then.
    labels_by_id_hash: str | None = None
    questions_before_ids: int = 0


class Row(NamedTuple):
    """The columns of `questions`, in order. The defaults are the state before any query."""

    number: int = 0
    name: str | None = None
    kind: str = ""
    parameter: float | None = None
    predictions_hash: str | None = None
    answer: float = 0.0
    lower: float | None = None
    upper: float | None = None
    price: float = 0.0
    spent: float = 0.0
    verdicts: int = 0
    yeses: int = 0
    checksum: str = ""
    date: str | None = None
    details: str | None = None
    fallible: int = 0
    failures: int = 0


def details_of(row: Row) -> dict[str, Any]:
    return dict(json.loads(row.details)) if row.details else {}


def parts_in(details: dict[str, Any]) -> list[dict[str, Any]]:
    """The details of each part. Any query but `certify_all` is its own one part."""
    return list(details.get("parts", [details]))


def checksum(*values: object) -> str:
    """Damage can leave bytes in any column. They are serialized somehow, and then fail to match."""
    return hashlib.sha256(json.dumps(values, default=repr).encode()).hexdigest()


def initialize(database: sqlite3.Connection, header: Header, settings: Settings) -> None:
    values = *header, checksum(*header), checksum(*header)
    database.executescript(f"BEGIN; {FORMAT_1}")
    database.execute("INSERT INTO holdout VALUES (?, ?, ?, ?, ?, ?)", values)
    write_settings(database, settings)
    database.commit()


def read_header(database: sqlite3.Connection, place: str) -> tuple[Header, Settings, str]:
    """The checked header and settings, and the checksum that the last query must have."""
    if database.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        empty = " (it is empty)" if os.path.getsize(place) == 0 else ""
        raise ValueError(
            f"{place} is not a ledger{empty}: a new ledger needs a path with no file yet"
        )
    version = version_of(database)
    if version > LATEST:
        raise too_new(place, f"the newer format {version}")
    found = database.execute("SELECT * FROM holdout").fetchall()
    if [len(row) for row in found] != [{1: 6, 2: 8, 3: 8}.get(version)]:
        raise damaged(place, "its header was changed")
    n, delta, salt, labels_hash, anchor, last_checksum, *added = found[0]
    header = Header(n, delta, salt, labels_hash)
    if checksum(*header) != anchor or (added and checksum(anchor, added[0]) != added[1]):
        raise damaged(place, "its header was changed")
    settings = json.loads(added[0]) if added else {}
    if unknown := settings.keys() - Settings._fields:
        raise too_new(place, f"the newer setting {min(unknown)!r}")
    return header, Settings(**settings), str(last_checksum)


def read_rows(
    database: sqlite3.Connection, place: str, known: int, previous: str, last_checksum: str
) -> list[Row]:
    """The rows after so many known ones, checked link by link from one checksum to the other."""
    select = "SELECT * FROM questions WHERE number > ? ORDER BY number"
    found = [Row(*values) for values in database.execute(select, (known,)).fetchall()]
    for number, row in enumerate(found, known + 1):
        if row.checksum != _link(previous, row):
            raise damaged(place, f"query {number} was changed or removed")
        if row.kind not in _KINDS:
            raise too_new(place, f"the newer kind of query {row.kind!r}")
        details = details_of(row)
        in_parts = {key for part in details.get("parts", ()) for key in part}
        if unknown := (details.keys() - _DETAILS) | (in_parts - _PART_DETAILS):
            raise too_new(place, f"the newer detail {min(unknown)!r}")
        previous = row.checksum
    if previous != last_checksum:
        raise damaged(place, "its last queries are missing, or an older copy replaced it")
    return found


def write_row(database: sqlite3.Connection, row: Row, previous: str) -> Row:
    """Write a row after the one with that checksum, and return it with its own."""
    if version_of(database) == 1:  # it has no settings yet
        write_settings(database, Settings())
    upgrade(database)
    row = row._replace(checksum=_link(previous, row))
    database.execute(f"INSERT INTO questions VALUES ({', '.join('?' * len(row))})", row)
    database.execute("UPDATE holdout SET last_checksum = ?", (row.checksum,))
    return row


def write_settings(database: sqlite3.Connection, settings: Settings) -> None:
    upgrade(database)
    text = json.dumps({key: value for key, value in settings._asdict().items() if value})
    (anchor,) = database.execute("SELECT checksum FROM holdout").fetchone()
    update = "UPDATE holdout SET settings = ?, settings_checksum = ?"
    database.execute(update, (text, checksum(anchor, text)))


def _link(previous: str, row: Row) -> str:
    """Later formats' columns are left out at their defaults, so an older row keeps its checksum."""
    values = row[: row._fields.index("checksum")]
    if (row.date, row.details) != (None, None):
        values += row.date, row.details
    if (row.fallible, row.failures) != (0, 0):
        values += row.fallible, row.failures
    return checksum(previous, *values)
