"""The recipe's rows about refusals and citations, from the saved answers to answerable questions."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from quoth.answering.citations import cited_numbers
from quoth.answering.refusal import is_refusal
from quoth.records.answers import Answer, Status
from quoth.records.questions import Question
from quoth.scoring.stats import rate_of

Asked = Sequence[tuple[Question, Answer]]


def check_rows(asked: Asked, kept: Mapping[str, bool | None]) -> dict[str, Any]:
    """As the assistant's own check saw them."""
    return {
        **{status: rate_of(answer.status == status for _, answer in asked) for status in get_args(Status)},
        "refused_with_evidence": rate_of(kept[q.id] for q, answer in asked if answer.status == "refused"),
        "cites_right_post_loosely": rate_of(_cites_right_post(*pair) for pair in asked),
    }


def strict_rows(asked: Asked, kept: Mapping[str, bool | None], refusal: str) -> dict[str, Any]:
    """By the answer's text alone: a refusal that also cites the right post earns nothing."""
    refusals = [(q, answer) for q, answer in asked if is_refusal(answer.answer, refusal)]
    others = [(q, answer) for q, answer in asked if not is_refusal(answer.answer, refusal)]
    return {
        "refusals": rate_of(is_refusal(answer.answer, refusal) for _, answer in asked),
        "refusals_with_evidence": rate_of(kept[q.id] for q, _ in refusals),
        "refusals_still_citing": rate_of(bool(_cited(answer)) for _, answer in refusals),
        "others": rate_of(not is_refusal(answer.answer, refusal) for _, answer in asked),
        "others_citing_right_post": rate_of(_cites_right_post(*pair) for pair in others),
        "others_citing_several": rate_of(len(_cited(answer)) > 1 for _, answer in others),
    }


def _cited(answer: Answer) -> dict[int, str]:
    """The post behind each cited passage's number."""
    numbers = [n for n in cited_numbers(answer.answer) if 1 <= n <= len(answer.passages)]
    in_text = {n: answer.passages[n - 1].post for n in numbers}
    # Where citations were attached, brackets that a quotation brought with it are not more of them.
    return {citation.n: citation.post for citation in answer.citations} or in_text


def _cites_right_post(question: Question, answer: Answer) -> bool | None:
    return None if question.post is None else question.post in _cited(answer).values()
