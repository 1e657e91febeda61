"""Byte-stable Parquet files that carry a format version."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from quoth.errors import QuothError
from quoth.records.files import replacing

FORMAT_VERSION = 1
_VERSION_KEY = "quoth.format"


def write_table(path: Path, table: pa.Table, metadata: Mapping[str, str] | None = None) -> None:
    stamped = table.replace_schema_metadata({_VERSION_KEY: str(FORMAT_VERSION), **(metadata or {})})
    with replacing(path) as temporary:
        pq.write_table(stamped.combine_chunks(), temporary, compression="zstd")


def write_rows(path: Path, rows: Sequence[Mapping[str, Any]], schema: pa.Schema) -> None:
    write_table(path, pa.Table.from_pylist(list(rows), schema))


def read_table(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    try:
        with pq.ParquetFile(path) as file:
            version = int((file.schema_arrow.metadata or {}).get(_VERSION_KEY.encode(), 0))
            table = file.read(columns=columns)
    except FileNotFoundError:
        raise QuothError(f"{path} is missing. Run `quoth build`, or `dvc pull`.") from None
    except (pa.ArrowException, OSError) as error:
        raise QuothError(f"{path} is damaged ({error}). Delete it and run `quoth build`.") from None
    if version > FORMAT_VERSION:
        raise QuothError(f"{path} has format {version}, from a newer Quoth. Upgrade Quoth to read it.")
    return table


def read_rows(path: Path) -> list[dict[str, Any]]:
    return read_table(path).to_pylist()
