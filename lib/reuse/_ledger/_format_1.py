"""Format 1, frozen. Released ledgers are checked against what is written here: never change it."""

import hashlib
import json

HEADER = ("n", "delta", "salt", "labels_hash")
COLUMNS = (
    *("number", "name", "kind", "parameter", "predictions_hash", "answer", "lower", "upper"),
    *("price", "spent", "verdicts", "yeses"),
)
KINDS = ("beats", "passes", "score", "certify")
APPLICATION_ID = int.from_bytes(b"HOLD", "big")
SCHEMA = f"""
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


def full_hash(salt: str, role: str, spelling: bytes) -> str:
    """The role keeps a perfect model's hash from matching that of the labels."""
    return hashlib.sha256(f"{salt}{role}".encode() + spelling).hexdigest()


def short_hash(salt: str, role: str, spelling: bytes) -> str:
    """For whatever may depend on the labels: 32 bits catch a mix-up, and tell little else."""
    return full_hash(salt, role, spelling)[:8]


def checksum(*values: object) -> str:
    """Damage can leave bytes in any column. They are spelt somehow, and then fail to match."""
    return hashlib.sha256(json.dumps(values, default=repr).encode()).hexdigest()
