"""Telling when a chunk only repeats a better one."""

import re
from itertools import pairwise

# Words, or single characters from Thai onwards, which takes in the scripts that have no spaces.
_UNIT = re.compile(r"[\u0e00-\u0eff\u2e80-\ud7af]|[^\W\u0e00-\u0eff\u2e80-\ud7af]+")


class Repeats:
    """Admits texts one by one, and at most `copies` that share `overlap` of their word pairs."""

    def __init__(self, overlap: float | None, copies: int = 1) -> None:
        self._overlap = overlap
        self._copies = copies
        self._admitted: list[set[tuple[str, str]]] = []

    def admit(self, text: str) -> bool:
        if self._overlap is None:
            return True
        pairs = set(pairwise(["", *_UNIT.findall(text.lower()), ""]))
        alike = sum(
            2 * len(pairs & other) >= self._overlap * (len(pairs) + len(other)) for other in self._admitted
        )
        if alike >= self._copies:
            return False
        self._admitted.append(pairs)
        return True
