"""Drafting test questions with a generator, and dropping the poor ones."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from quoth.models.interfaces import Generator, Prompt, Reader
from quoth.records.files import digest
from quoth.records.questions import Kind, Question
from quoth.scoring import draft_prompts as prompts
from quoth.scoring.draft_checks import (
    SeenQuestions,
    answer_fault,
    is_near_copy,
    question_fault,
    short_answers,
)
from quoth.scoring.draft_seeds import Seed
from quoth.search.retriever import Retriever
from quoth.text.match import squash

# Only a clear answer drops a question: dropping every doubtful one would leave the gate an easy test.
_CLEARLY_ANSWERED = 5.0


class Attempt(NamedTuple):
    id: str
    draft: Callable[[], Question | str]  # The question, or the reason that it was dropped.


class Drafter:
    def __init__(
        self, generator: Generator, reader: Reader | None, retriever: Retriever, known: Iterable[Question]
    ) -> None:
        self.generator = generator
        self.reader = reader
        self.retriever = retriever
        self._seen = SeenQuestions()
        self._used: set[str] = set()
        for question in known:
            self._remember(question)

    def attempts(self, kind: Kind, seeds: Sequence[Seed]) -> Iterator[Attempt]:
        """An id comes from what the question is drafted from, so it is the same on every run."""
        if kind == "out_of_scope":
            for opening in prompts.OPENINGS:
                for topic in prompts.TOPICS:
                    key, prompt = _id(kind, topic, opening), prompts.out_of_scope_prompt(topic, opening)
                    if key not in self._used:
                        yield Attempt(key, partial(self._unanswerable, key, kind, prompt, None))
            return
        for seed in seeds:
            key = _id(kind, seed.post, squash(seed.sentence))
            if key in self._used:
                continue
            if kind == "near_miss":
                yield Attempt(
                    key, partial(self._unanswerable, key, kind, prompts.near_miss_prompt(seed), seed)
                )
            elif squash(seed.sentence) not in self._used:
                yield Attempt(key, partial(self._answerable, key, seed))

    def _answerable(self, key: str, seed: Seed) -> Question | str:
        question, reply, reworded = self._ask(prompts.answerable_prompt(seed))
        if fault := question_fault(question, seed.language):
            return fault
        choices = short_answers(reply, self._read(question, reply, seed), seed.sentence)
        if not choices:
            return "the evidence does not answer it"
        faults = [answer_fault(question, answer, seed.sentence, seed.language) for answer in choices]
        if all(faults):
            return faults[0] or ""
        if question in self._seen:
            return "repeats another"
        answer = choices[faults.index(None)]
        rewordings = (reworded,) if self._is_rewording(reworded, question, answer, seed) else ()
        return self._remember(
            Question(key, question, "answerable", seed.post, seed.sentence, (answer,), rewordings)
        )

    def _read(self, question: str, reply: str, seed: Seed) -> str:
        """The round trip: what a second model finds in the evidence. With no such model, the reply stands."""
        if not self.reader or seed.language != "en":
            return reply
        text = seed.sentence.replace("`", "")
        (span,) = self.reader.read(question, [text])
        if span.margin <= 0:
            return ""
        # A span is made of tokens, and may begin or end inside a word.
        words = [
            word for word in re.finditer(r"\S+", text) if word.end() > span.start and word.start() < span.end
        ]
        return " ".join(word[0] for word in words).rstrip(",;:")

    def _is_rewording(self, reworded: str, question: str, answer: str, seed: Seed) -> bool:
        return (
            not is_near_copy(reworded, question)
            and not question_fault(reworded, seed.language)
            and not answer_fault(reworded, answer, seed.sentence, seed.language)
            and bool(short_answers(answer, self._read(reworded, answer, seed), seed.sentence))
        )

    def _unanswerable(self, key: str, kind: Kind, prompt: Prompt, seed: Seed | None) -> Question | str:
        question = self._ask(prompt).question
        if fault := question_fault(question, seed.language if seed else "en"):
            return fault
        if question in self._seen:
            return "repeats another"
        if self.reader:
            passages = self.retriever.search(question).passages
            texts = [passage.text for passage in passages if passage.language == "en"]
            if texts and any(span.margin > _CLEARLY_ANSWERED for span in self.reader.read(question, texts)):
                return "the site answers it"
        return self._remember(Question(key, question, kind))

    def _ask(self, prompt: Prompt) -> prompts.Reply:
        return prompts.parse_reply(self.generator.generate(prompt).text)

    def _remember(self, question: Question) -> Question:
        for wording in (question.question, *question.rewordings):
            self._seen.add(wording)
        self._used.update((question.id, squash(question.evidence or "")))
        return question


def _id(*source: str) -> str:
    return f"draft-{digest(*source)[:10]}"
