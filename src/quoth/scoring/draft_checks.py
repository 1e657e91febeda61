"""Reasons to drop a drafted question that need no model."""

import re
from difflib import SequenceMatcher

from quoth.scoring.draft_seeds import count_words
from quoth.search.analyzer import analyze
from quoth.text.match import holds_answer, squash

GIVEN_AWAY = "gives away the answer"

_LEANS_ON_CONTEXT = re.compile(
    r"\b(?:this|these|those|here|above|below|aforementioned|mentioned|described|discussed)\b"
    r"|\bthe (?:(?:first|second|third|fourth|fifth|last|next|previous|other)"
    r" (?:one|step|example|option|point|item)"
    r"|following|former|latter|given|author|fact)\b"
    r"|\b(?:in|of|to|from|does) the (?:post|article|text|passage|sentence|section|example|tutorial)"
    r"(?:\?|,| say)"
    r"|^\w+(?: \w+){0,2} (?:is|are|was|were|does|do|did|can|will) (?:it|they|he|she|that)\b"
    r"(?! (?:take|cost|mean|called))",
    re.IGNORECASE,
)
_MAX_ANSWER_WORDS = 6
_NEAR_COPY = 0.88
_SAME_QUESTION = 0.8  # The share of their terms that two questions have in common.


def question_fault(question: str, language: str = "en") -> str | None:
    if not question.endswith(("?", "？", "؟")) or not 4 <= count_words(question) <= 35:
        return "not a question"
    if language == "en" and _LEANS_ON_CONTEXT.search(question):
        return "leans on context"
    return None


def short_answers(reply: str, found: str, evidence: str) -> list[str]:
    """Ways to state what the generator's `reply` and the reader's `found` agree on. Empty if they differ."""
    ours, theirs = (set(analyze(text)) or {squash(text)} for text in (reply, found))
    if not squash(found) or 2 * len(ours & theirs) < min(len(ours), len(theirs)):
        return []
    code = [span for span in re.findall("`([^`]+)`", evidence) if holds_answer(reply, [span])]
    return [
        *sorted((span for span in code if theirs.intersection(analyze(span))), key=len, reverse=True),
        *(text.replace("`", "").rstrip(".。").strip('"“”') for text in (reply, found)),
    ]


def is_near_copy(first: str, second: str) -> bool:
    """Such a rewording would flatter the answer cache."""
    return SequenceMatcher(None, first.lower(), second.lower()).ratio() > _NEAR_COPY


def answer_fault(question: str, answer: str, evidence: str, language: str = "en") -> str | None:
    if not squash(answer) or count_words(answer) > _MAX_ANSWER_WORDS:
        return "no short answer"
    if not holds_answer(evidence, [answer]):
        return "answer not in the evidence"
    terms = set(analyze(answer, language))
    if holds_answer(question, [answer]) or (terms and terms <= set(analyze(question, language))):
        return GIVEN_AWAY
    return None


class SeenQuestions:
    def __init__(self) -> None:
        self._terms: list[set[str]] = []

    def add(self, question: str) -> None:
        self._terms.append(set(analyze(question)))

    def __contains__(self, question: str) -> bool:
        terms = set(analyze(question))
        return any(len(terms & seen) >= _SAME_QUESTION * len(terms | seen) for seen in self._terms)
