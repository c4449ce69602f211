"""Making a ledger's file, connecting to it, and waiting for its locks."""

import os
import secrets
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

from ._errors import FILE_ERRORS, explained
from ._format import Header, Settings, initialize

_PATIENCE = 60.0  # seconds to wait for another process


def connect(place: str) -> sqlite3.Connection:
    """Open a file that exists, and never make one."""
    if not os.path.isfile(place):
        raise ValueError(f"ledger {place} is not a file, or was moved or deleted")
    # With its slashes escaped too, a network path's server is not taken for the URI's authority.
    address = f"file:{quote(os.fsencode(place), safe='')}?mode=rw"
    try:
        return sqlite3.connect(address, uri=True, timeout=0)
    except FILE_ERRORS as error:
        raise explained(place, error) from error


def begin(database: sqlite3.Connection, write: bool) -> None:
    """Start a transaction, trying for its lock every millisecond or so.

    SQLite's own wait slows to ten tries a second, which a busy writer can keep out for long.
    """
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            _sync_fully(database)
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            database.execute("PRAGMA user_version").fetchall()  # only reading takes a reader's lock
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
        database.rollback()
        time.sleep(0.001)
    database.execute(f"PRAGMA busy_timeout = {1000 * _PATIENCE:.0f}")  # a commit waits for readers


def _sync_fully(database: sqlite3.Connection) -> None:
    """Make a commit survive a power cut. On macOS only fullfsync empties the drive's own cache."""
    database.execute("PRAGMA synchronous = EXTRA")
    database.execute("PRAGMA fullfsync = ON")


def create(path: Path, header: Header, settings: Settings) -> None:
    """Build the ledger under another name, so that it appears whole or not at all."""
    has_journal = os.path.exists(f"{path}-journal")
    if path.exists():
        raise _taken(path)
    if has_journal:  # SQLite would play it into the new file
        raise ValueError(f"ledger {path} is gone, but its journal is there: put the ledger back")
    if not path.parent.is_dir():
        raise ValueError(f"ledger {path} cannot be made: its folder does not exist")
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as database:
            _sync_fully(database)
            initialize(database, header, settings)
        _put_in_place(draft, path)
    except FileExistsError:
        raise _taken(path) from None
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(path.parent)


def _put_in_place(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # unlike renaming, this never overwrites the winner of a race
    except OSError:  # the race was lost, or this disk has no hard links
        with path.open("xb") as file:
            file.write(draft.read_bytes())
            file.flush()
            os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some disks cannot, and SQLite goes on without it too
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _taken(path: Path) -> ValueError:
    return ValueError(
        f"{path} already exists, and create=True is only for a test set's first use: leave it out "
        "to open the ledger. Do not delete a ledger, since that forgets what was spent"
    )
