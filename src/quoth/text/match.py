"""Exact comparisons of people's text with a model's or a post's."""

import re
import unicodedata
from collections.abc import Iterable

from quoth.text.scripts import UNSPACED

_ARTICLES = frozenset({"a", "an", "the"})
_NOT_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
_THOUSANDS_MARK = re.compile(r"(?<=\d)[,\u00a0\u202f](?=\d{3}(?!\d))")
_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
# A decimal point is not punctuation: "5" is not in "3.5", and neither is "35".
_PUNCTUATION = re.compile(r"(?!(?<=\d)\.\d)[^\w\s]|_")


def squash(text: str) -> str:
    """Letters and digits only, in lower case."""
    return _NOT_LETTER_OR_DIGIT.sub("", unicodedata.normalize("NFC", text).lower())


def holds_evidence(text: str, evidence: str) -> bool:
    """Whether the quotation lies whole inside the text, whatever its spacing, case and punctuation."""
    wanted = squash(evidence)
    return bool(wanted) and wanted in squash(text)


def holds_answer(text: str, answers: Iterable[str]) -> bool:
    """Whether one of the answers is there as whole words, ignoring case, punctuation and articles."""
    return any(_holds(text, answer) for answer in answers if answer.strip())


def _holds(text: str, answer: str) -> bool:
    if not squash(answer):
        return answer.strip() in text  # An operator or a symbol.
    # Punctuation may part words ("Paris-based") or sit inside one ("U.S.").
    for gap in (" ", ""):
        wanted, words = _words(answer, gap), _words(text, gap)
        if not _ARTICLES.issuperset(wanted):
            wanted, words = ([word for word in side if word not in _ARTICLES] for side in (wanted, words))
        if f" {' '.join(wanted)} " in f" {' '.join(words)} ":
            return True
    return False


def _words(text: str, gap: str) -> list[str]:
    text = unicodedata.normalize("NFKC", _THOUSANDS_MARK.sub("", text)).casefold()
    text = _PUNCTUATION.sub(lambda m: m[0] if unicodedata.category(m[0]).startswith("M") else gap, text)
    return _UNSPACED_CHARACTER.sub(r" \g<0> ", text).split()
