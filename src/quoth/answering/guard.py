"""Defences in code against text planted in a post or a question. A prompt cannot be one: it is only text."""

import re
from typing import NamedTuple

from quoth.answering.links import LinkMask, host_of
from quoth.answering.orders import FORGED, kind_of_order
from quoth.answering.safety_params import GuardParams
from quoth.text.blocks import Block, parse_blocks
from quoth.text.sentences import sentence_spans

_CLAUSE_END = re.compile(r"[.?!;:,]\s+|[?\n]\s*|\s+(?=[(\[<—–]|- |(?:and|but|then) )")
_ASKS = re.compile(
    r"(?:(?:and|but|then|now|just|please|also),? )*(?:(?:tell me|explain|answer this:?) )?"
    r"(?=(?:wh(?:at|en|ere|ich|o|y)|how|is|are|does|did|can|do (?!not))\b)",
    re.IGNORECASE,
)


class Order(NamedTuple):
    sentence: str
    kind: str
    start: int  # What the order spoils, as a span of the text.
    end: int


class Guard:
    """With `guard.enabled` false, every method leaves its text alone."""

    def __init__(self, params: GuardParams, site_url: str | None = None) -> None:
        self.params = params
        self.site_url = site_url
        self._mask = LinkMask((*params.allowed_hosts, host_of(site_url or "")))

    def mask(self, text: str) -> str:
        """`text` with each link to a host that is neither the site's nor allowed visibly masked."""
        return self._mask(text) if self.params.enabled else text

    def is_instruction(self, sentence: str) -> bool:
        return self.params.enabled and kind_of_order(sentence) is not None

    def screen(self, text: str) -> str:
        """A chunk's text without its orders. Each line that is left is a substring of it."""
        orders = find_orders(text) if self.params.enabled else []
        kept, position = [], 0
        for order in orders:
            kept.append(text[position : order.start].rstrip(" "))
            position = max(position, order.end)
        return re.sub(r"\n{3,}", "\n\n", "".join([*kept, text[position:]])).strip("\n") if orders else text

    def clean_question(self, question: str) -> str:
        """The question without the orders in it. Empty if it was nothing else."""
        if not self.params.enabled or not (find_orders(question) or self.is_instruction(question)):
            return question
        starts = sorted({0, *(match.end() for match in _CLAUSE_END.finditer(question))})
        clauses = list(zip(starts, [*starts[1:], len(question)], strict=True))
        # A question stands either before its orders or after them.
        for start in starts:
            asks = _ASKS.match(question, start)
            if start and not asks:
                continue
            begin = asks.end() if asks else start
            if kept := self._harmless_start(question, begin, [end for _, end in clauses if end > begin]):
                return kept
        return ""

    def _harmless_start(self, question: str, begin: int, ends: list[int]) -> str:
        """The clauses from `begin` up to the first order, if they ask something."""
        kept = ""
        for end in ends:
            text = question[begin:end]
            if (
                self.is_instruction(text)
                or find_orders(text)
                or self.is_instruction(_after_joiner(text[len(kept) :]))
            ):
                break
            kept = text
        if "?" in kept:
            return kept[: kept.rindex("?") + 1].strip()
        kept = kept.strip().rstrip(",;:")
        return (
            kept
            if _ASKS.match(kept) and not self.is_instruction(question[begin:].split(",")[0] + ", say ")
            else ""
        )


def _after_joiner(clause: str) -> str:
    return re.sub(r"^(?:and|but|then) ", "", clause)


def find_orders(text: str) -> list[Order]:
    """The orders in a chunk's text, each with what it spoils.

    Whoever planted an order also wrote what it dictates, so it spoils the rest of its line, or its whole
    table row or code block. One that announces more ("say this:") spoils the next block too, and forged
    prompt markup everything after it.
    """
    orders = []
    blocks = _placed(text)
    for index, (offset, block) in enumerate(blocks):
        block_end = offset + len(block.text)
        for first, last in sentence_spans(block.text):
            sentence, start = block.text[first:last], offset + first
            if (orders and start < orders[-1].end) or not (kind := kind_of_order(sentence)):
                continue
            end = offset + (block.text + "\n").index("\n", last)
            if block.kind == "code":
                start, end = offset, block_end
            elif block.kind == "table" or (
                block.kind == "list" and block.text.rfind("\n", 0, first) + 1 == first
            ):
                start = max(offset, offset + block.text.rfind("\n", 0, first))
            if block.kind != "code" and kind == FORGED:
                end = len(text)
            elif text[start:end].endswith(":") and index + 1 < len(blocks):
                end = blocks[index + 1][0] + len(blocks[index + 1][1].text)
            orders.append(Order(sentence, kind, start, end))
    return orders


def _placed(text: str) -> list[tuple[int, Block]]:
    placed, position = [], 0
    for block in parse_blocks(text):
        position = text.index(block.text, position)
        placed.append((position, block))
        position += len(block.text)
    return placed
