"""Finding the workspace."""

import os
from pathlib import Path

from quoth.errors import QuothError
from quoth.workspace import paths


def find_root(start: Path | None = None) -> Path:
    """The nearest folder at or above `start` that holds params.yaml and a pipeline or its outputs."""
    here = (start or Path.cwd()).resolve()
    for folder in (here, *here.parents):
        # A Hugo site has a params.yaml of its own.
        if (folder / paths.PARAMS).is_file() and any(
            (folder / m).exists() for m in ("dvc.yaml", paths.BUILD)
        ):
            return folder
    if (here / paths.PARAMS).is_file():
        return here
    raise QuothError(
        f"{here} is not in a Quoth workspace: there is no {paths.PARAMS} in it or above it. "
        "Change to your workspace, or make one with `quoth init DIR --content PATH`."
    )


def state_folder(root: Path) -> Path:
    """Where the memo lives. A DVC experiment runs in a copy, and shares that of the real workspace."""
    real = Path(os.environ.get("DVC_ROOT") or root).resolve()
    in_experiment = (real / ".dvc") in root.resolve().parents
    return (real if in_experiment else root) / paths.STATE


def memo_path(root: Path) -> Path:
    return Path(os.environ.get("QUOTH_MEMO") or state_folder(root) / "memo.sqlite")
