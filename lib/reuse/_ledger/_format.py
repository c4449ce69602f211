"""What a ledger stores. Each format is the one before with a few more columns.

Every later release must open what this one writes. A new setting, detail or kind of question needs
no new format: it is one more key or word, which this release refuses as newer. For anything else,
raise `_VERSION`, and list the new columns in `_ADDED`.
"""

import functools
import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from typing import Any, NamedTuple

from . import _format_1
from ._errors import damaged, too_new
from ._format_1 import checksum

FAILED = "failed"
_VERSION = 3
_KINDS = (*_format_1.KINDS, "retire", FAILED)
_DETAILS = {"metric", "margin", "where", "pool_up_to", "method"}
# The columns that each format adds. A new ledger is built in format 1 and then upgraded.
_ADDED = {
    2: [
        ("holdout", "settings TEXT"),
        ("holdout", "settings_checksum TEXT"),
        ("questions", "date TEXT"),
        ("questions", "details TEXT"),
    ],
    3: [
        ("questions", "fallible INTEGER NOT NULL DEFAULT 0"),
        ("questions", "failures INTEGER NOT NULL DEFAULT 0"),
    ],
}


class Header(NamedTuple):
    """The columns of the table `holdout` that never change."""

    n: int
    delta: float
    salt: str
    labels_hash: str

    @property
    def checksum(self) -> str:
        return checksum(*(getattr(self, column) for column in _format_1.HEADER))


class Settings(NamedTuple):
    """The keys of the column `settings`. The defaults are what a ledger of format 1 means."""

    created: str | None = None
    already_spent: float = 0.0
    clusters: int | None = None
    clusters_hash: str | None = None
    ids_hash: str | None = None
    # For a ledger that took on ids later: its labels in their order, and the questions until then.
    labels_by_id_hash: str | None = None
    questions_before_ids: int = 0


class Row(NamedTuple):
    """The columns of `questions`, in order. The defaults are the state before any question."""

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


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def initialize(database: sqlite3.Connection, header: Header, settings: Settings) -> None:
    values = *header, header.checksum, header.checksum
    database.executescript(f"BEGIN; {_format_1.SCHEMA}")
    database.execute("INSERT INTO holdout VALUES (?, ?, ?, ?, ?, ?)", values)
    write_settings(database, settings)
    database.commit()


def read_header(database: sqlite3.Connection, place: str) -> tuple[Header, Settings, str]:
    """The checked header and settings, and the checksum that the last question must have."""
    if database.execute("PRAGMA application_id").fetchone() != (_format_1.APPLICATION_ID,):
        empty = " (it is empty)" if os.path.getsize(place) == 0 else ""
        raise ValueError(
            f"{place} is not a ledger{empty}: a new ledger needs a path with no file yet"
        )
    version = _version(database)
    if version > _VERSION:
        raise too_new(place, f"the newer format {version}")
    found = database.execute("SELECT * FROM holdout").fetchall()
    if [len(row) for row in found] != [{1: 6, 2: 8, 3: 8}.get(version)]:
        raise damaged(place, "its header was changed")
    n, delta, salt, labels_hash, its_checksum, last_checksum, *added = found[0]
    header = Header(n, delta, salt, labels_hash)
    if header.checksum != its_checksum or added and checksum(its_checksum, added[0]) != added[1]:
        raise damaged(place, "its header was changed")
    settings = json.loads(added[0]) if added else {}
    if unknown := settings.keys() - Settings._fields:
        raise too_new(place, f"the newer setting {min(unknown)!r}")
    return header, Settings(**settings), str(last_checksum)


def check_schema(database: sqlite3.Connection, place: str) -> None:
    """No checksum covers a column's type, and under another SQLite would alter what it stores."""
    if _columns(database) != _columns_of_format(_version(database)):
        raise damaged(place, "its columns were changed")


def read_rows(
    database: sqlite3.Connection, place: str, after: Row, last_checksum: str
) -> list[Row]:
    """The rows that follow a known one, checked link by link up to the last."""
    query = "SELECT * FROM questions WHERE number > ? ORDER BY number"
    found = [Row(*values) for values in database.execute(query, (after.number,)).fetchall()]
    for row in found:
        if row.checksum != _link(after, row):
            raise damaged(place, f"question {after.number + 1} was changed or removed")
        if row.kind not in _KINDS:
            raise too_new(place, f"the newer kind of question {row.kind!r}")
        if row.details and (unknown := json.loads(row.details).keys() - _DETAILS):
            raise too_new(place, f"the newer detail {min(unknown)!r}")
        after = row
    if after.checksum != last_checksum:
        raise damaged(place, "its last questions are missing, or an older copy replaced it")
    return found


def write_row(database: sqlite3.Connection, row: Row, after: Row) -> Row:
    """Write a row, and return it as it was stored."""
    version = _version(database)
    if version == 1:  # it has no settings yet
        write_settings(database, Settings())
    elif version < _VERSION:
        _upgrade(database)
    row = Row(*map(_as_read_back, row))
    row = row._replace(checksum=_link(after, row))
    database.execute(f"INSERT INTO questions VALUES ({', '.join('?' * len(row))})", row)
    database.execute("UPDATE holdout SET last_checksum = ?", (row.checksum,))
    return row


def write_settings(database: sqlite3.Connection, settings: Settings) -> None:
    _upgrade(database)
    text = json.dumps({key: value for key, value in settings._asdict().items() if value})
    (anchor,) = database.execute("SELECT checksum FROM holdout").fetchone()
    update = "UPDATE holdout SET settings = ?, settings_checksum = ?"
    database.execute(update, (text, checksum(anchor, text)))


def _upgrade(database: sqlite3.Connection, to: int = _VERSION) -> None:
    """Add the missing columns, inside the caller's transaction. No stored value changes."""
    for version in range(_version(database) + 1, to + 1):
        for table, column in _ADDED[version]:
            database.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
        database.execute(f"PRAGMA user_version = {version}")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _columns(database: sqlite3.Connection) -> list[Any]:
    """Each column's name, type, constraints and default."""
    tables = "holdout", "questions"
    return [database.execute(f"PRAGMA table_xinfo({table})").fetchall() for table in tables]


@functools.cache
def _columns_of_format(version: int) -> list[Any]:
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(_format_1.SCHEMA)
        _upgrade(model, version)
        return _columns(model)


def _link(after: Row, row: Row) -> str:
    """Columns at their defaults are left out, so an older row keeps the checksum that it had."""
    values = [getattr(row, name) for name in _format_1.COLUMNS]
    if (row.date, row.details) != (None, None):
        values += row.date, row.details
    if (row.fallible, row.failures) != (0, 0):
        values += row.fallible, row.failures
    return checksum(after.checksum, *values)


def _as_read_back(value: Any) -> Any:
    """SQLite turns -0.0 into 0.0, which JSON spells otherwise."""
    return value + 0.0 if isinstance(value, float) else value
