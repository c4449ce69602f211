"""What went wrong with a ledger's file, in words that say what to do."""

import sqlite3

FILE_ERRORS = sqlite3.DatabaseError, OSError, UnicodeDecodeError


def explained(place: str, error: Exception) -> ValueError:
    """Tell a damaged ledger from one that is only out of reach."""
    cause = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if cause == "SQLITE_NOTADB":
        return ValueError(f"{place} is not a ledger, or is damaged: {error}")
    if isinstance(error, OSError) or not cause.startswith(("SQLITE_CORR", "SQLITE_ERROR")):
        return ValueError(f"ledger {place} cannot be used: {error}")
    return damaged(place, str(error))


def damaged(place: str, fault: str) -> ValueError:
    return ValueError(
        f"ledger {place} is damaged: {fault}. Restore a copy that has every query, "
        "since a new ledger would forget what was spent"
    )


def too_new(place: str, novelty: str) -> ValueError:
    return ValueError(
        f"ledger {place} has {novelty}, which this release cannot read: upgrade the package"
    )
