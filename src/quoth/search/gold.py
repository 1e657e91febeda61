"""Which chunks count as right for a test question."""

from collections.abc import Iterable

from quoth.records.questions import Question
from quoth.search.ranking import Hit
from quoth.text.match import holds_evidence, squash


def gold_kind(question: Question) -> str | None:
    """What a question is scored by: its "evidence", else its "post", else nothing."""
    if question.kind != "answerable":
        return None
    return "evidence" if squash(question.evidence or "") else "post" if question.post else None


def gold_rank(question: Question, hits: Iterable[Hit]) -> int | None:
    by_evidence = gold_kind(question) == "evidence"
    for rank, hit in enumerate(hits, 1):
        if (
            holds_evidence(hit.chunk.text, question.evidence or "")
            if by_evidence
            else hit.chunk.post == question.post
        ):
            return rank
    return None
