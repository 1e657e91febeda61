"""Posts and chunks as folders of Parquet shards.

A post's shard depends on its name alone, so editing one post changes one small file.
"""

import json
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from quoth.errors import QuothError
from quoth.records.parquet import read_rows, write_rows
from quoth.records.posts import Chunk, Post, Section

SHARDS = 32
_SHARD_PATTERN = "[0-9][0-9].parquet"

_SECTION = pa.struct(
    [
        ("heading", pa.string()),
        ("anchor", pa.string()),
        ("text", pa.string()),
        ("path", pa.list_(pa.string())),
    ]
)
POST_SCHEMA = pa.schema(
    [(f.name, pa.list_(_SECTION) if f.name == "sections" else pa.string()) for f in fields(Post)]
)
CHUNK_SCHEMA = pa.schema(
    [(f.name, pa.int32() if f.name == "position" else pa.string()) for f in fields(Chunk)]
)


def shard_of(post: str) -> int:
    return zlib.crc32(post.encode()) % SHARDS


def shard_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise QuothError(f"{folder} is missing. Run `quoth build`, or `dvc pull`.")
    return sorted(folder.glob(_SHARD_PATTERN))


def write_posts(folder: Path, posts: Iterable[Post]) -> None:
    rows = ({**_row(post), "sections": [_row(section) for section in post.sections]} for post in posts)
    _write_shards(folder, rows, POST_SCHEMA)


def read_post_shard(file: Path) -> list[Post]:
    return [Post(**{**row, "sections": tuple(map(_section, row["sections"]))}) for row in read_rows(file)]


def read_posts(folder: Path) -> Iterator[Post]:
    """Shard by shard, and by name within each."""
    for file in shard_files(folder):
        yield from read_post_shard(file)


def write_chunks(folder: Path, chunks: Iterable[Chunk]) -> None:
    _write_shards(folder, map(_row, chunks), CHUNK_SCHEMA)


def write_chunk_shard(file: Path, chunks: Iterable[Chunk]) -> None:
    _write_shard(file, map(_row, chunks), CHUNK_SCHEMA)


def read_chunk_shard(file: Path) -> list[Chunk]:
    return [Chunk(**row) for row in read_rows(file)]


def read_chunks(folder: Path) -> Iterator[Chunk]:
    """Shard by shard, and by post and position within each."""
    for file in shard_files(folder):
        yield from read_chunk_shard(file)


def _row(record: Post | Section | Chunk) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def _section(row: dict[str, Any]) -> Section:
    return Section(**{**row, "path": tuple(row["path"])})


def _write_shards(folder: Path, rows: Iterable[dict[str, Any]], schema: pa.Schema) -> None:
    """Rows wait on disk until all have come, so that memory holds one shard at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        waiting: dict[int, IO[str]] = {}
        for row in rows:
            shard = shard_of(row["post"])
            if shard not in waiting:
                waiting[shard] = stack.enter_context(
                    tempfile.TemporaryFile("w+", encoding="ascii", dir=folder)
                )
            waiting[shard].write(json.dumps(row) + "\n")
        for shard in range(SHARDS):
            file = folder / f"{shard:02}.parquet"
            if shard in waiting:
                waiting[shard].seek(0)
                _write_shard(file, map(json.loads, waiting[shard]), schema)
            else:
                file.unlink(missing_ok=True)


def _write_shard(file: Path, rows: Iterable[dict[str, Any]], schema: pa.Schema) -> None:
    write_rows(file, sorted(rows, key=lambda row: (row["post"], row.get("position", 0))), schema)
