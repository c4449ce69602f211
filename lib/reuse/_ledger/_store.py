"""A ledger's rows in memory, and the transactions that keep them in step with its file."""

import os
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from ..._base import fork_safe_lock
from . import _file, _format
from ._errors import FILE_ERRORS, damaged, explained
from ._format import FAILED, Header, Row, Settings
from ._migrations import has_its_columns

MEMORY = ":memory:"
# One for all ledgers, since a child forked during any transaction would inherit SQLite's locks.
LOCK = fork_safe_lock()


class Ledger:
    """Rows that are only ever added to: `read` the last, work out the next, and `append` it.

    Another writer may come between the two. To keep the others out, take a turn::

        with LOCK, closing(ledger.connect()) as turn, turn:
            ledger.append(next_row(ledger.read(turn)), turn)

    No method wraps that line, because an interrupt can skip an ``__exit__`` written in Python, and
    leave the locks held. Those of `LOCK` and of the connection are written in C.
    """

    header: Header
    settings: Settings

    def __init__(
        self, place: str | os.PathLike[str], blank: tuple[Header, Settings] | None = None
    ) -> None:
        """Make a ledger from the blank, or with no blank open one that exists."""
        if not isinstance(place, str | os.PathLike) or not os.fspath(place):
            raise ValueError("ledger must be a file's path, or ':memory:' for a simulation")
        self.rows: list[Row] = []  # as of the latest read or append
        self.named: dict[str, Row] = {}
        self._process = os.getpid()
        self._modified: int | None = None  # the file's time, when it was last read
        self.place = os.fspath(place)
        if self.place != MEMORY:
            self.place = os.path.realpath(os.path.expanduser(place))
        elif blank:
            self.header, self.settings = blank
            return
        if blank:
            try:
                with LOCK:
                    _file.create(Path(self.place), *blank)
            except FILE_ERRORS as error:
                raise explained(self.place, error) from error
        elif self.place == MEMORY or not os.path.exists(self.place):
            raise ValueError(
                f"there is no ledger at {self.place}: check the path and the working folder. "
                "Only the first use of a test set should make one, with create=True"
            )
        self.read()

    def read(self, turn: sqlite3.Connection | None = None) -> Row:
        """Catch up with every other writer, and return the last row."""
        if self.place != MEMORY:
            self._transact(None, turn)
        elif os.getpid() != self._process:
            raise ValueError("a ':memory:' ledger cannot be shared by processes: use a file")
        return self.rows[-1] if self.rows else Row(spent=self.settings.already_spent)

    def append(self, row: Row, turn: sqlite3.Connection | None = None) -> Row | None:
        """Date a row, store it and return it, or return None if another has taken its number."""
        row = row._replace(date=now())
        # SQLite turns -0.0 into 0.0, which would change the checksum.
        row = Row._make(value + 0.0 if isinstance(value, float) else value for value in row)
        if self.place != MEMORY:
            return self._transact(row, turn)
        with LOCK:
            if row.number != len(self.rows) + 1:
                return None
            self._remember([row])
            return row

    def add_ids(self, settings: Settings) -> None:
        """Store the settings of a ledger that takes on ids, unless another writer came first."""
        self._transact(settings, None)

    def connect(self) -> sqlite3.Connection:
        """A connection for a turn. In memory it goes unused, since `LOCK` is enough."""
        return sqlite3.connect(MEMORY) if self.place == MEMORY else _file.connect(self.place)

    def _transact(
        self, change: Row | Settings | None, turn: sqlite3.Connection | None
    ) -> Row | None:
        """Catch up, and commit the change if it still applies. Return a row that was stored."""
        with LOCK:
            # A connection kept open would go on writing to a file that was deleted or replaced.
            database, stored = turn or self.connect(), None
            try:
                if not database.in_transaction:
                    _file.begin(database, write=bool(change or turn))
                self._catch_up(database, may_gain_ids=isinstance(change, Settings))
                if isinstance(change, Row) and change.number == len(self.rows) + 1:
                    stored = _format.write_row(database, change, self._checksum(len(self.rows)))
                    database.commit()
                    self._remember([stored])
                elif isinstance(change, Settings) and not self.settings.ids_hash:
                    self.settings = change._replace(questions_before_ids=len(self.rows))
                    _format.write_settings(database, self.settings)
                    database.commit()
                self._modified = os.stat(self.place).st_mtime_ns
                return stored
            except FILE_ERRORS as error:
                raise explained(self.place, error) from error
            finally:
                if not turn:
                    database.rollback()
                    database.close()

    def _catch_up(self, database: sqlite3.Connection, may_gain_ids: bool) -> None:
        """Check the new rows, or every row if the file was touched without gaining any."""
        header, settings, last_checksum = _format.read_header(database, self.place)
        opening, known = self._modified is None, len(self.rows)
        if not opening and header != self.header:
            raise ValueError(f"ledger {self.place} was replaced by another: put the original back")
        if not opening and not may_gain_ids and settings != self.settings:
            raise ValueError(
                f"ledger {self.place} took on ids since it was opened, or an older copy replaced "
                "it: open it again"
            )
        self.header, self.settings = header, settings
        touched = os.stat(self.place).st_mtime_ns != self._modified
        if touched and not has_its_columns(database):
            raise damaged(self.place, "its columns were changed")
        start = 0 if touched and last_checksum == self._checksum(known) else known
        found = _format.read_rows(database, self.place, start, self._checksum(start), last_checksum)
        self._remember(found[known - start :])
        if opening and database.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise damaged(self.place, "its pages are inconsistent")

    def _checksum(self, number: int) -> str:
        return self.rows[number - 1].checksum if number else _format.checksum(*self.header)

    def _remember(self, rows: list[Row]) -> None:
        for row in rows:
            if row.name is not None and row.kind != FAILED:
                self.named[row.name] = row
            self.rows.append(row)


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
