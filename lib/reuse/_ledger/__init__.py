"""A checked list of rows in an SQLite file, as book/appendices/ledger-format.md describes it."""

from ._format import CERTIFYING, CLOSING, FAILED, Header, Row, Settings, details_of, parts_in
from ._store import LOCK, MEMORY, Ledger, now
