"""Where each retrieval step ranks the gold passage of each test question."""

from collections.abc import Iterable, Sequence
from typing import Any

from quoth.records.posts import Post
from quoth.records.progress import progress
from quoth.records.questions import Question
from quoth.search.gold import gold_kind, gold_rank
from quoth.search.ranking import STEPS
from quoth.search.retriever import Retriever
from quoth.text.match import squash

CUTOFFS = (1, 4, 8, 20)
Row = dict[str, Any]


def evaluate(retriever: Retriever, questions: Sequence[Question], posts: Iterable[Post]) -> dict[str, Any]:
    """The gold is a question's evidence, or else its post. A question with neither is listed, not scored."""
    quoted = [question for question in questions if gold_kind(question) == "evidence"]
    post_texts = ((post.post, " ".join(section.text for section in post.sections)) for post in posts)
    in_post = _found_in(post_texts, [question for question in quoted if question.post])
    scored = [question for question in questions if gold_kind(question)]
    in_chunk = _found_in(((chunk.post, chunk.text) for chunk in retriever.index.chunks()), scored)
    rows = [
        {
            "id": question.id,
            "question": question.question,
            "post": question.post,
            "gold": gold_kind(question),
            "evidence_in_post": question in in_post
            if question.post and gold_kind(question) == "evidence"
            else None,
            "in_chunk": question in in_chunk if gold_kind(question) else None,
            **_ranks(retriever, question),
        }
        for question in progress(questions, "Searching", len(questions))
    ]
    return {"keep": retriever.keep, **_totals([row for row in rows if row["gold"]]), "questions": rows}


def _found_in(texts: Iterable[tuple[str, str]], questions: Sequence[Question]) -> set[Question]:
    """The questions whose evidence lies whole in one text of their post, or of any if they name none."""
    by_post: dict[str | None, list[tuple[Question, str]]] = {}
    for question in questions:
        by_post.setdefault(question.post, []).append((question, squash(question.evidence or "")))
    found: set[Question] = set()
    for post, text in texts if questions else ():
        if wanted := by_post.get(post, []) + by_post.get(None, []):
            letters = squash(text)
            found.update(question for question, evidence in wanted if evidence in letters)
    return found


def _ranks(retriever: Retriever, question: Question) -> Row:
    if not gold_kind(question):
        return {"in_candidates": None, "kept": None, "ranks": dict.fromkeys(STEPS)}
    ranking = retriever.rank(question.question)
    ranks = {step: gold_rank(question, ranking.steps[step]) for step in STEPS}
    return {
        "in_candidates": gold_rank(question, ranking.candidates) is not None,
        "kept": _within(ranks["rerank"], retriever.keep),
        "ranks": ranks,
    }


def _totals(rows: list[Row]) -> dict[str, Any]:
    def count(outcomes: Iterable[bool]) -> dict[str, int]:
        return {"count": sum(outcomes), "of": len(rows)}

    def share(total: float) -> float | None:
        return round(total / len(rows), 4) if rows else None

    ranks = {step: [row["ranks"][step] for row in rows] for step in STEPS}
    recall = {
        step: {str(cutoff): count(_within(rank, cutoff) for rank in ranks[step]) for cutoff in CUTOFFS}
        for step in STEPS
    }
    mrr = {step: share(sum(1 / rank for rank in ranks[step] if rank)) for step in STEPS}
    ceiling, kept = (count(row[key] for row in rows) for key in ("in_chunk", "kept"))
    summary = {
        "questions": len(rows),
        "ceiling": share(ceiling["count"]),
        "recall": share(kept["count"]),
        "mrr": mrr["rerank"],
    }
    misses = [{key: row[key] for key in ("id", "question", "ranks")} for row in rows if not row["kept"]]
    return {
        "summary": summary,
        "recall": recall,
        "mrr": mrr,
        "ceiling": ceiling,
        "kept": kept,
        "misses": misses,
    }


def _within(rank: int | None, cutoff: int) -> bool:
    return rank is not None and rank <= cutoff
