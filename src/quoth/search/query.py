"""A question as typed, to the question that is searched for."""

import re
import unicodedata
from dataclasses import dataclass

from quoth.search.lexical import LexicalIndex
from quoth.search.spelling import SHORTEST_TYPO
from quoth.text.language import detect_language

# Whole words only: part of an identifier is not a typo.
_WORD = re.compile(rf"(?<![\w./-])[^\W\d_]{{{SHORTEST_TYPO},24}}(?![\w/-]|\.\w)")
_MOST_TYPOS = 3


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: list[str]


def read_query(question: str, lexical: LexicalIndex, fix_typos: bool) -> Query:
    # A lone surrogate, as from a terminal in another encoding, would crash the tokenizers.
    text = unicodedata.normalize("NFC", question.encode(errors="replace").decode())
    if text.isupper() and " " in text.strip():
        text = text.capitalize()  # Cased models read capitals as other words.
    if not text.isascii() and _is_foreign(text, lexical.languages):
        return Query(text, lexical.terms(_names_and_numbers(text)))
    if fix_typos:
        text = _without_typos(text, lexical)
    return Query(text, lexical.terms(text))


def _is_foreign(text: str, languages: list[str]) -> bool:
    return bool(languages) and detect_language(text, default=languages[0]) not in languages


def _names_and_numbers(text: str) -> str:
    """The words that may survive translation. The others would match only by accident."""
    return text


def _without_typos(text: str, lexical: LexicalIndex) -> str:
    fixes: dict[str, str] = {}
    for word in dict.fromkeys(_WORD.findall(text)):
        terms = lexical.terms(word)
        unknown = terms and not any(map(lexical.frequency, terms))
        if unknown and (fix := lexical.speller.correct(word.lower())):
            fixes[word] = fix.capitalize() if word.istitle() else fix
            if len(fixes) == _MOST_TYPOS:
                break
    return _WORD.sub(lambda match: fixes.get(match[0], match[0]), text)
