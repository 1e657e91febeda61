"""Citation marks in an answer: `[1]`, `[1, 2]` and `[1-3]`, but not `argv[1]` or anything in code."""

import re

_NUMBERS = r"\d{1,3}(?:\s*[-–,;]\s*\d{1,3})*"
_CODE_OR_MARKS = re.compile(
    rf"(?s:(`+).+?\1)|(?:[ \t]+|^|(?<=[.!?,;:\"”。！？]))(?P<marks>(?:\[{_NUMBERS}\])+)(?!\()", re.MULTILINE
)


def cited_numbers(text: str) -> list[int]:
    """Each number once, in order."""
    numbers: list[int] = []
    for match in _CODE_OR_MARKS.finditer(text):
        for first, last in re.findall(r"(\d+)(?:\s*[-–]\s*(\d+))?", match["marks"] or ""):
            low, high = sorted((int(first), int(last or first)))
            numbers += range(low, high + 1)
    return list(dict.fromkeys(numbers))


def strip_citations(text: str) -> str:
    return _CODE_OR_MARKS.sub(lambda match: "" if match["marks"] else match[0], text).strip()


def as_literal(text: str) -> str:
    """A post's own `[2]` as code, so that nobody takes it for a citation."""
    return _CODE_OR_MARKS.sub(
        lambda m: m[0].replace(m["marks"], f"`{m['marks']}`") if m["marks"] else m[0], text
    )


def marks_for(numbers: list[int]) -> str:
    return "".join(f"[{number}]" for number in dict.fromkeys(numbers))
