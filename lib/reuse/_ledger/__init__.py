"""The ledger's SQLite file. book/appendices/ledger-format.md describes the format."""

from ._account import Ledger
from ._format import FAILED, Row, Settings
from ._format_1 import full_hash, short_hash
from ._owner import Owner, open_for

__all__ = ["FAILED", "Ledger", "Owner", "Row", "Settings", "full_hash", "open_for", "short_hash"]
