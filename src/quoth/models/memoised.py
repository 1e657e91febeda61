"""A generator that answers a prompt it has seen before from the memo."""

from dataclasses import asdict, replace

from quoth.models.interfaces import Generation, Generator, IsCancelled, Prompt
from quoth.records.files import digest
from quoth.records.memo import Memo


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
