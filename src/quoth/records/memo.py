"""Per-item results that outlive a stage, so that a rerun pays only for what changed."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from quoth.errors import QuothError

T = TypeVar("T")
_KEYS_PER_QUERY = 500


class Memo:
    """A SQLite table of bytes by key. Deleting the file costs only time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.used: set[str] = set()  # Keys found or stored since opening.
        self._lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = self._connect()

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(keys))
        found: dict[str, bytes] = {}

        def select(db: sqlite3.Connection) -> None:
            for start in range(0, len(wanted), _KEYS_PER_QUERY):
                batch = wanted[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(batch))
                found.update(db.execute(f"SELECT key, value FROM memo WHERE key IN ({marks})", batch))

        self._transact(select)
        self.used.update(found)
        return found

    def put_many(self, values: Mapping[str, bytes]) -> None:
        self._transact(lambda db: db.executemany("INSERT OR REPLACE INTO memo VALUES (?, ?)", values.items()))
        self.used.update(values)

    def remember(
        self, keys: Sequence[str], items: Sequence[T], compute: Callable[[list[T]], Sequence[Any]]
    ) -> list[Any]:
        """Each item's JSON value, computing and storing only those that are not here yet."""
        stored = self.get_many(keys)
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in stored}
        if missing:
            values = compute(list(missing.values()))
            fresh = {key: json.dumps(value).encode() for key, value in zip(missing, values, strict=True)}
            self.put_many(fresh)
            stored.update(fresh)
        return [json.loads(stored[key]) for key in keys]

    def close(self) -> None:
        self._db.close()

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=60, check_same_thread=False)

    def _transact(self, work: Callable[[sqlite3.Connection], object], retry: bool = True) -> None:
        try:
            with self._lock, self._db:
                self._db.execute("PRAGMA synchronous = OFF")
                self._db.execute("CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, value BLOB)")
                work(self._db)
        except sqlite3.DatabaseError as error:
            if not retry or error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise QuothError(
                    f"{self.path} cannot be used: {error}. Free some disk space or delete that file, "
                    "then run the command again."
                ) from None
            with self._lock:
                self._db.close()
                self.path.unlink(missing_ok=True)
                self._db = self._connect()
            self._transact(work, retry=False)
