"""The tables of each format. A new ledger is built in format 1, and upgraded as an old one is.

Every later release must open what this one writes, so change nothing here. A new setting, detail
or kind of query needs no new format. For anything else, add the next entry to `_ADDED`.
"""

import functools
import sqlite3
from contextlib import closing
from typing import Any

APPLICATION_ID = int.from_bytes(b"HOLD", "big")
FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
CREATE TABLE holdout (
    n INTEGER NOT NULL, delta REAL NOT NULL, salt TEXT NOT NULL, labels_hash TEXT NOT NULL,
    checksum TEXT NOT NULL, last_checksum TEXT NOT NULL
);
CREATE TABLE questions (
    number INTEGER PRIMARY KEY, name TEXT, kind TEXT NOT NULL, parameter REAL,
    predictions_hash TEXT, answer REAL NOT NULL, lower REAL, upper REAL,
    price REAL NOT NULL, spent REAL NOT NULL, verdicts INTEGER NOT NULL, yeses INTEGER NOT NULL,
    checksum TEXT NOT NULL
);
"""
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
LATEST = max(_ADDED)


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def upgrade(database: sqlite3.Connection, to: int = LATEST) -> None:
    """Add the missing columns, inside the caller's transaction. No stored value changes."""
    for version in range(version_of(database) + 1, to + 1):
        for table, column in _ADDED[version]:
            database.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
        database.execute(f"PRAGMA user_version = {version}")


def has_its_columns(database: sqlite3.Connection) -> bool:
    """No checksum covers a column's type, and under another SQLite would alter what it stores."""
    return _columns(database) == _columns_of_format(version_of(database))


def _columns(database: sqlite3.Connection) -> list[Any]:
    """Each column's name, type, constraints and default."""
    tables = "holdout", "questions"
    return [database.execute(f"PRAGMA table_xinfo({table})").fetchall() for table in tables]


@functools.cache
def _columns_of_format(version: int) -> list[Any]:
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(FORMAT_1)
        upgrade(model, version)
        return _columns(model)
