"""The cache's verifier: do two questions ask the same thing?"""

from typing import NamedTuple

from quoth.models.interfaces import Entailer


class Verdict(NamedTuple):
    same: bool
    reason: str


def same_question(a: str, b: str, entailer: Entailer | None) -> Verdict:
    same = a.split() == b.split()
    return Verdict(same, "the same words" if same else "other words")
