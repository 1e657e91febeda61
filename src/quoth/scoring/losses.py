"""Why a question was missed, and what to try about it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from quoth.records.answers import Answer


class Cause(NamedTuple):
    name: str
    survivors: str  # The funnel's step, once this loss is taken out.
    param: str
    advice: str


# In the order of the steps: a miss belongs to the first one that lost it.
CAUSES = {
    "not_in_chunk": Cause(
        "Evidence not in any chunk",
        "Evidence in a chunk",
        "chunk.words",
        "Raise it, so that the evidence is not cut in two.",
    ),
    "not_retrieved": Cause(
        "Not retrieved",
        "Among the candidates",
        "retrieve.candidates",
        "Raise it, or try another `embed.model`.",
    ),
    "dropped": Cause(
        "Dropped by the reranker",
        "Among the kept passages",
        "rerank.keep",
        "Raise it, or try another `rerank.model`.",
    ),
    "refused": Cause(
        "Refused",
        "Not refused",
        "gate.threshold",
        "Lower it, or run `quoth calibrate`. More uncovered questions will get an answer too.",
    ),
    "withheld": Cause(
        "Withheld",
        "Not withheld",
        "check.on_fail",
        "`quote` shows the post's own words in place of a sentence that fails the check.",
    ),
    "wrong": Cause(
        "Answered wrongly",
        "Right",
        "generate.model",
        "The evidence was among the passages. Try a stronger model, or more `answer.sentences`.",
    ),
}
# The one way to miss a question that the site does not cover.
NOT_REFUSED = "not_refused"
CAUSE_NAMES = {key: cause.name for key, cause in CAUSES.items()} | {NOT_REFUSED: "Should have been refused"}


def cause_of_miss(answer: Answer, found: Mapping[str, Any]) -> str:
    """`found` is the question's row from the retrieve stage. Null there means not known."""
    for cause, step in (
        ("not_in_chunk", "in_chunk"),
        ("not_retrieved", "in_candidates"),
        ("dropped", "kept"),
    ):
        if found.get(step) is False:
            return cause
    return answer.status if answer.status in ("refused", "withheld") else "wrong"


def funnel(outcomes: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The scored answerable questions still in play after each step. It ends at the right answers."""
    scored = [row for row in outcomes if row["kind"] == "answerable" and row["right"] is not None]
    lost = Counter(row["cause"] for row in scored)
    steps: list[dict[str, Any]] = [
        {"step": "Answerable questions", "left": len(scored), "lost": 0, "cause": None}
    ]
    for key, cause in CAUSES.items():
        steps.append(
            {"step": cause.survivors, "left": steps[-1]["left"] - lost[key], "lost": lost[key], "cause": key}
        )
    return steps


def largest_loss(outcomes: Sequence[Mapping[str, Any]], mode: str | None) -> dict[str, Any] | None:
    """The commonest cause, with the param to try. Ties go to the earlier step."""
    misses = {key: [row for row in outcomes if row["cause"] == key] for key in CAUSES}
    key = max(misses, key=lambda cause: len(misses[cause]))
    rows = misses[key]
    if not rows:
        return None
    name, _, param, advice = CAUSES[key]
    if key == "not_in_chunk" and 2 * sum(row["evidence_in_post"] is False for row in rows) > len(rows):
        param, advice = (
            "questions.file",
            "Most of this evidence is no longer in its post: update those questions.",
        )
    elif key == "refused" and 2 * sum(row["generated"] for row in rows) > len(rows):
        param, advice = "generate.model", "The gate let most of these through, and the model itself refused."
    elif key == "wrong" and mode == "quote":
        param, advice = (
            "answer.mode",
            "No model wrote these answers. `write` lets one put the evidence together.",
        )
    return {"cause": key, "name": name, "count": len(rows), "param": param, "advice": advice}
