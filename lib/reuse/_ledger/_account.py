"""A ledger's rows in memory, and the transactions that keep them in step with its file."""

import os
import sqlite3
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from ..._base import fork_safe_lock
from . import _file, _format
from ._errors import FILE_ERRORS, damaged, explained
from ._format import FAILED, Header, Row, Settings

# What to do in a transaction, once caught up. It returns the row that it wrote, if any.
Work: TypeAlias = Callable[[sqlite3.Connection], Row | None]

# One for all ledgers, since a child forked during any transaction would inherit SQLite's locks.
_LOCK = fork_safe_lock()


class Ledger:
    """The checked rows of a ledger, brought up to date at the start of each transaction."""

    header: Header
    settings: Settings

    def __init__(
        self, place: str | os.PathLike[str], blank: tuple[Header, Settings] | None
    ) -> None:
        """Make a ledger from the blank, or with no blank open one that exists."""
        if not isinstance(place, str | os.PathLike) or not os.fspath(place):
            raise ValueError("ledger must be a file's path, or ':memory:' for a simulation")
        self.pinned = False  # once it is, a change of the settings is refused
        self._rows: list[Row] = []
        self._named: dict[str, Row] = {}
        self._memory: sqlite3.Connection | None = None
        self._process, self._modified_when_left = os.getpid(), -1
        self.place = os.fspath(place)
        if self.place != ":memory:":
            self.place = os.path.realpath(os.path.expanduser(place))
        if blank:
            self._create(*blank)
        elif self.place == ":memory:" or not os.path.exists(self.place):
            raise ValueError(
                f"there is no ledger at {self.place}: check the path and the working folder. "
                "Only the first use of a test set should make one, with create=True"
            )
        self._transact(self._check_pages)

    @property
    def start(self) -> Row:
        """The state before the first question."""
        return Row(spent=self.settings.already_spent, checksum=self.header.checksum)

    @property
    def known_rows(self) -> list[Row]:
        """The rows as of the latest transaction."""
        return self._rows[:]

    def predates_ids(self, name: str) -> bool:
        """Was a question of this name recorded before the ledger took on ids?"""
        row = self._named.get(name)
        return row is not None and row.number <= self.settings.questions_before_ids

    def last(self) -> Row:
        """The latest row, whoever wrote it."""
        return self._transact(lambda database: None)

    def rows(self, most: int | None = None) -> list[Row]:
        """Every row, or only the latest so many."""
        end = self.last().number
        return self._rows[0 if most is None else max(0, end - most) : end]

    def recall_or_append(self, name: str | None, following: Callable[[Row], Row]) -> Row:
        """The row of that name, or else a new one, made from the last while no one else writes.

        Answering may be slow, so the row is drafted with no lock held. If another was written in
        the meantime, the draft is thrown away unseen.
        """
        if name in self._named:
            self.last()
            return self._named[name]
        date, seen, draft = _format.now(), self._row(len(self._rows)), None
        with suppress(ValueError):  # a refusal is repeated below, unless the name is there by now
            draft = following(seen)

        def append(database: sqlite3.Connection) -> Row | None:
            if name in self._named:
                return None
            last = self._row(len(self._rows))
            row = draft if draft and last == seen else following(last)
            return _format.write_row(database, row._replace(date=date), after=last)

        last = self._transact(append, write=True)
        return last if name is None else self._named.get(name, last)

    def amend(self, settings_after: Callable[[int], Settings]) -> None:
        """Store new settings, made from the number of questions while no one else writes."""

        def write(database: sqlite3.Connection) -> None:
            _format.write_settings(database, settings_after(len(self._rows)))

        self._transact(write, write=True)
        self.last()

    def _create(self, header: Header, settings: Settings) -> None:
        try:
            with _LOCK:
                if self.place != ":memory:":
                    return _file.create(Path(self.place), header, settings)
                self._memory = sqlite3.connect(
                    ":memory:", isolation_level=None, check_same_thread=False
                )
                weakref.finalize(self, self._memory.close)
                _format.initialize(self._memory, header, settings)
        except FILE_ERRORS as error:
            raise explained(self.place, error) from error

    def _transact(self, work: Work, write: bool = False) -> Row:
        """Catch up, work, commit, and return the last row. A writer shuts out other writers.

        This is no context manager, since an interrupt could strand one that holds the locks.
        """
        if self._memory and os.getpid() != self._process:
            raise ValueError("a ':memory:' ledger cannot be shared by processes: use a file")
        try:
            with _LOCK:
                # A connection kept open would go on writing to a file that was deleted or replaced.
                database = self._memory or _file.connect(self.place)
                try:
                    with database:
                        if not self._memory:
                            _file.sync_fully(database)
                        database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                        self._catch_up(database)
                        written = work(database)
                finally:
                    if not self._memory:
                        database.close()
                self._remember([written] if written else [])
                self._modified_when_left = self._modified()
                return self._row(len(self._rows))
        except FILE_ERRORS as error:
            raise explained(self.place, error) from error

    def _catch_up(self, database: sqlite3.Connection) -> None:
        """Check the new rows, or every row if the file was touched without gaining any."""
        header, settings, last_checksum = _format.read_header(database, self.place)
        if getattr(self, "header", header) != header:
            raise ValueError(f"ledger {self.place} was replaced by another: put the original back")
        if self.pinned and settings != self.settings:
            raise ValueError(
                f"ledger {self.place} took on ids since it was opened, or an older copy replaced "
                "it: open it again"
            )
        self.header, self.settings, known = header, settings, len(self._rows)
        touched = self._modified() != self._modified_when_left
        if touched:
            _format.check_schema(database, self.place)
        start = 0 if touched and last_checksum == self._row(known).checksum else known
        found = _format.read_rows(database, self.place, self._row(start), last_checksum)
        self._remember(found[known - start :])

    def _check_pages(self, database: sqlite3.Connection) -> None:
        if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise damaged(self.place, "its pages are inconsistent")

    def _row(self, number: int) -> Row:
        return self._rows[number - 1] if number else self.start

    def _remember(self, rows: list[Row]) -> None:
        for row in rows:
            if row.name is not None and row.kind != FAILED:
                self._named[row.name] = row
            self._rows.append(row)

    def _modified(self) -> int:
        return 0 if self._memory else os.stat(self.place).st_mtime_ns
