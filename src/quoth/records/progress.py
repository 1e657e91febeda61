"""Progress on standard error, so that standard output stays data."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    # A log file gets a line now and then, where a terminal gets a moving bar.
    interval = 0.2 if sys.stderr.isatty() else 30
    yield from tqdm(items, desc=label, total=total, delay=2, mininterval=interval, maxinterval=interval * 2)
