import os
import shutil

import pytest
from filelock import FileLock
from support.real_dvc import Owner, built_workspace


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """One full build, shared by every test process."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "built"
    with FileLock(f"{folder}.lock"):
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            built_workspace(folder)
            (folder / "done").touch()
    return folder


@pytest.fixture
def owner(built, tmp_path):
    """A copy of that build to change: ws/ beside site/ and questions.jsonl."""
    ignore = shutil.ignore_patterns("home")
    shutil.copytree(built, tmp_path, symlinks=True, dirs_exist_ok=True, ignore=ignore)
    return Owner(tmp_path / "ws", tmp_path / "home")


@pytest.fixture
def newcomer(tmp_path):
    return Owner(tmp_path, tmp_path / "home")
