"""A stage's share of the memo as a DVC output, so that a fresh clone reuses it after `dvc pull`."""

from pathlib import Path

import pyarrow as pa

from quoth.errors import QuothError
from quoth.records.memo import Memo
from quoth.records.parquet import read_table, write_table

_SCHEMA = pa.schema([("key", pa.string()), ("value", pa.large_binary())])


def save_used(memo: Memo, path: Path) -> None:
    entries = memo.get_many(sorted(memo.used))
    keys = sorted(entries)
    write_table(path, pa.table([keys, [entries[key] for key in keys]], schema=_SCHEMA))


def refill(memo: Memo, path: Path) -> None:
    try:
        table = read_table(path)
    except QuothError:
        return  # Costs only time.
    saved = dict(zip(table["key"].to_pylist(), table["value"].to_pylist(), strict=True))
    present = memo.get_many(saved)
    memo.put_many({key: value for key, value in saved.items() if key not in present})
    memo.used.clear()
