"""What a local generator asks of either backend."""

from collections.abc import Callable
from typing import NamedTuple, Protocol


class Request(NamedTuple):
    prompt: list[int]
    reuse: int  # This many of the prompt's first tokens may come from an earlier request.
    limit: int
    accept: Callable[[int], bool]  # Takes the next token. False ends the reply, at `limit` at the latest.
    poll: Callable[[], None]  # Raises once nobody is waiting.


class Decoder(Protocol):
    context: int

    def complete(self, request: Request) -> float:
        """Decode greedily, and return the seconds of the machine that it took. Any thread may call it."""
