"""The sentences that questions are drafted from, spread over posts and sections."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

from quoth.records.files import digest
from quoth.records.posts import Post, Section
from quoth.text.blocks import list_items, parse_blocks
from quoth.text.match import squash
from quoth.text.scripts import UNSPACED
from quoth.text.sentences import split_sentences

T = TypeVar("T")

_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")
_STATEMENT_END = re.compile(r"[.。।][\"”’)]?$")
_NEEDS_ITS_NEIGHBOURS = re.compile(
    r"^(?:it|its|they|their|he|she|his|her|that|those|there|here|so|but|and|or|then|also|now|next|finally"
    r"|otherwise|instead|however|for example|for instance|both|either|neither|such|another|see|thanks?)\b"
    r"|\b(?:this|these|above|below|following|previous|former|latter|here|we|our|let['’]s|please)\b|https?://|\{[{%]",
    re.IGNORECASE,
)
# Code, a figure or a name makes for one short answer that can be checked.
_CONCRETE = (re.compile(r"`[^`]+`"), re.compile(r"\d"), re.compile(r"(?<=[a-z,] )[A-Z]\w+"))


@dataclass(frozen=True, slots=True)
class Seed:
    post: str
    title: str
    heading: str
    sentence: str
    language: str = "en"


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def find_seeds(posts: Iterable[Post]) -> list[Seed]:
    """Every post has a turn before any has two, and within a post, every section.

    The order comes from hashes of the content, so it is the same on every run.
    """
    by_post = {
        post.post: list(_take_turns(_section_seeds(post, s) for s in _shuffled(post))) for post in posts
    }
    seeds = _take_turns(by_post[name] for name in sorted(by_post, key=digest))
    first: dict[str, Seed] = {}
    for seed in seeds:
        first.setdefault(squash(seed.sentence), seed)
    return list(first.values())


def _shuffled(post: Post) -> list[Section]:
    return sorted(post.sections, key=lambda section: digest(post.post, section.heading))


def _take_turns(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)


def _section_seeds(post: Post, section: Section) -> list[Seed]:
    sentences = [
        sentence
        for block in parse_blocks(section.text)
        if block.kind in ("paragraph", "list")
        for text in (list_items(block.text) if block.kind == "list" else [block.text])
        for sentence in split_sentences(text, post.language)
        if _stands_alone(sentence, post.language)
    ]
    sentences.sort(key=lambda s: (not any(pattern.search(s) for pattern in _CONCRETE), digest(s)))
    return [Seed(post.post, post.title, section.heading, sentence, post.language) for sentence in sentences]


def _stands_alone(sentence: str, language: str) -> bool:
    if not 7 <= count_words(sentence) <= 45 or not _STATEMENT_END.search(sentence):
        return False
    return language != "en" or not _NEEDS_ITS_NEIGHBOURS.search(sentence)
