"""Test questions."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["answerable", "out_of_scope", "near_miss"]


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    question: str
    kind: Kind = "answerable"
    post: str | None = None
    evidence: str | None = None
    answers: tuple[str, ...] = ()
    rewordings: tuple[str, ...] = ()
    split: str | None = None
