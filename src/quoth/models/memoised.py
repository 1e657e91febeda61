"""Models' results from the memo, with the seconds that they first took, so that timings stay honest."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, TypeVar

from quoth.models.interfaces import Generation, Generator, IsCancelled, Prompt
from quoth.records.files import digest
from quoth.records.memo import Memo

T = TypeVar("T")
_thread = threading.local()


def seconds_spared() -> float:
    """The running total of what `remember_timed` has spared this thread."""
    return getattr(_thread, "spared", 0.0)


def remember_timed(
    memo: Memo, keys: Sequence[str], items: Sequence[T], compute: Callable[[list[T]], Sequence[Any]]
) -> list[Any]:
    computed: set[T] = set()

    def timed(todo: list[T]) -> list[tuple[Any, float]]:
        started = time.perf_counter()
        values = compute(todo)
        computed.update(todo)
        each = round((time.perf_counter() - started) / len(todo), 5)
        return [(value, each) for value in values]

    rows = memo.remember(keys, items, timed)
    spared = sum(seconds for item, (_, seconds) in zip(items, rows, strict=True) if item not in computed)
    _thread.spared = seconds_spared() + spared
    return [value for value, _ in rows]


class MemoisedGenerator:
    def __init__(self, generator: Generator, memo: Memo) -> None:
        self._generator, self._memo = generator, memo

    @property
    def identity(self) -> str:
        return self._generator.identity

    @property
    def concurrency(self) -> int:
        return self._generator.concurrency

    def warm(self) -> None:
        """The weights load at the first prompt that the memo lacks, if there is one."""

    def generate(self, prompt: Prompt, cancelled: IsCancelled | None = None) -> Generation:
        fresh: list[Generation] = []

        def compute(_: list[Prompt]) -> list[dict[str, object]]:
            fresh.append(self._generator.generate(prompt, cancelled))
            return [asdict(fresh[0])]

        [stored] = self._memo.remember([digest("generate", self.identity, asdict(prompt))], [prompt], compute)
        return fresh[0] if fresh else replace(Generation(**stored), memoised=True)
