"""Time and memory of each indexing stage on a tenth and on all of CONTENT, then the cost of one typo."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from quoth.records.shards import read_chunks
from quoth.workspace import paths

STAGES = ("extract", "chunk", "bm25", "embed")
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "QUOTH_MEMO"}


def run(root: Path, *arguments: str) -> str:
    """Runs a Python module, and gives its seconds and its largest process."""
    started, command = time.perf_counter(), [sys.executable, "-m", *arguments]
    with subprocess.Popen(command, cwd=root, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise click.ClickException(f"This failed: {' '.join(command)}")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{time.perf_counter() - started:.1f} s, {peak:.0f} MB"


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def edit_and_push(root: Path, remote: Path) -> None:
    run(root, "dvc", "remote", "add", "--default", "local", str(remote))
    run(root, "dvc", "push")
    whole = megabytes(remote)
    chunk = next(chunk for chunk in read_chunks(root / paths.CHUNKS) if re.search(r"\bthe\b", chunk.text))
    post = root / "posts" / chunk.post
    post.write_bytes(re.sub(rb"\bthe\b", b"teh", post.read_bytes(), count=1))
    rebuild = run(root, "quoth", "build", "embed", "bm25")
    run(root, "dvc", "push")
    click.echo(
        f"After one typo: {rebuild}. The push sends {megabytes(remote) - whole:.1f} of {whole:.0f} MB."
    )


@click.command(help=__doc__)
@click.argument("content", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(content: Path) -> None:
    files = sorted(path for path in content.rglob("*") if path.is_file())
    click.echo(f"| Content | Chunks | {' | '.join(STAGES)} | Index |")
    for step in (10, 1):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "site")
            for file in files[::step]:
                copy = root / "posts" / file.relative_to(content)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            run(root, "quoth", "init", ".", "--content", "posts")
            stages = " | ".join(run(root, "quoth", "build", stage) for stage in STAGES)
            chunks = sum(1 for _ in read_chunks(root / paths.CHUNKS))
            size, index = megabytes(root / "posts"), megabytes(root / paths.BUILD)
            click.echo(f"| {size:.1f} MB | {chunks:,} | {stages} | {index:.0f} MB |")
            if step == 1:
                edit_and_push(root, Path(scratch, "remote"))


if __name__ == "__main__":
    main()
