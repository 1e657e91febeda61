"""Time and memory to extract and chunk a tenth, a half and all of a content folder."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

# A process for each size, so that each peak of memory is its own.
CHILD = """
import sys
from pathlib import Path
from quoth.corpus.chunk_params import ChunkParams
from quoth.corpus.chunk_shards import chunk_shards
from quoth.corpus.extract import extract_posts
from quoth.corpus.params import ExtractParams
from quoth.records.shards import write_posts

content, out = map(Path, sys.argv[1:])
write_posts(out / "posts", extract_posts(content, ExtractParams()).posts)
print(chunk_shards(out / "posts", out / "chunks", ChunkParams()))
"""


@click.command(help=__doc__)
@click.argument("content", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(content: Path) -> None:
    files = sorted(path for path in content.rglob("*") if path.is_file())
    click.echo("| Files | MB | Chunks | Seconds | CPU seconds per MB | Largest process, MB |")
    click.echo("| --- " * 6 + "|")
    for step in (10, 2, 1):
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "content")
            for file in files[::step]:
                (copy / file.relative_to(content)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy / file.relative_to(content))
            started = time.perf_counter()
            with subprocess.Popen(
                [sys.executable, "-c", CHILD, copy, scratch], stdout=subprocess.PIPE
            ) as child:
                chunks = int(child.stdout.read())
                usage = os.wait4(child.pid, 0)[2]
            seconds = time.perf_counter() - started
        size = sum(file.stat().st_size for file in files[::step]) / 1e6
        cpu = (usage.ru_utime + usage.ru_stime) / size
        peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        click.echo(
            f"| {len(files[::step])} | {size:.1f} | {chunks} | {seconds:.1f} | {cpu:.2f} | {peak:.0f} |"
        )


if __name__ == "__main__":
    main()
