"""Building the BM25 folder, a shard at a time."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from quoth.models.hardware import cores
from quoth.records.progress import progress
from quoth.records.shards import read_chunk_shard, shard_files
from quoth.search.manifest import fingerprint, write_manifest
from quoth.search.postings import Postings

# Below this many bytes of chunks, starting processes takes longer than the work.
_WORTH_PROCESSES = 2_000_000


def build_lexical(chunks: Path, output: Path, analyzer: str) -> None:
    output.mkdir(parents=True, exist_ok=True)
    files = shard_files(chunks)
    build = partial(_build_shard, output=output, analyzer=analyzer)
    if sum(file.stat().st_size for file in files) < _WORTH_PROCESSES:
        languages = [build(file) for file in files]
    else:
        workers = min(len(files), cores())
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
            languages = list(progress(pool.map(build, files), "Counting terms", len(files)))
    write_manifest(
        output,
        {file.stem: fingerprint(file) for file in files},
        analyzer=analyzer,
        languages=sorted(set().union(*languages)),
    )


def _build_shard(file: Path, output: Path, analyzer: str) -> set[str]:
    chunks = read_chunk_shard(file)
    Postings.count(chunks, analyzer).save(output, file.stem)
    return {chunk.language for chunk in chunks}
