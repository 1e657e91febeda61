"""The little that a workspace needs from git."""

import subprocess
from pathlib import Path

from quoth.errors import QuothError


def git_root(folder: Path) -> Path | None:
    return next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)


def ensure_repository(root: Path) -> None:
    """Start a repository, unless `root` is in one that does not ignore it. DVC needs one."""
    repository = git_root(root)
    if repository == root or (repository and _git(root, "check-ignore", "-q", ".").returncode != 0):
        return
    if (result := _git(root, "init", "-q")).returncode:
        raise QuothError(f"`git init` failed in {root}: {result.stderr.strip()}")


def has_commit(root: Path) -> bool:
    return _git(root, "rev-parse", "--verify", "-q", "HEAD").returncode == 0


def _git(root: Path, *args: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(["git", *args], cwd=root, capture_output=True, text=True)
    except FileNotFoundError:
        raise QuothError(
            "git is not installed, and a workspace needs it. Install git, then try again."
        ) from None
