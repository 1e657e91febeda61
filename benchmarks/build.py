"""Time and memory of each indexing stage on a tenth and on all of CONTENT, then the cost of one typo."""

import re
import shutil
import tempfile
from pathlib import Path

import click
from commands import run

from quoth.records.shards import read_chunks
from quoth.workspace import paths

STAGES = ("extract", "chunk", "bm25", "embed")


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
            stages = " | ".join(str(run(root, "quoth", "build", stage)) for stage in STAGES)
            chunks = sum(1 for _ in read_chunks(root / paths.CHUNKS))
            size, index = megabytes(root / "posts"), megabytes(root / paths.BUILD)
            click.echo(f"| {size:.1f} MB | {chunks:,} | {stages} | {index:.0f} MB |")
            if step == 1:
                edit_and_push(root, Path(scratch, "remote"))


if __name__ == "__main__":
    main()
