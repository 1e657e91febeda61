"""Intervals and tests for shares of a few hundred questions. All intervals are 95%."""

import math
from collections.abc import Iterable
from typing import TypedDict

Z = 1.959963984540054


class Rate(TypedDict):
    """A share with its count and interval. With nothing to count, the share is null, never zero."""

    rate: float | None
    count: int
    of: int
    low: float | None
    high: float | None


def wilson(count: float, n: int) -> tuple[float, float]:
    """Wilson's score interval for `count` of `n`. With n = 0, anything is possible."""
    if n == 0:
        return 0.0, 1.0
    centre = (count + Z**2 / 2) / (n + Z**2)
    half = Z * math.sqrt(count * (n - count) / n + Z**2 / 4) / (n + Z**2)
    return 0.0 if count == 0 else centre - half, 1.0 if count == n else centre + half


def rate(count: int, of: int) -> Rate:
    if of == 0:
        return {"rate": None, "count": 0, "of": 0, "low": None, "high": None}
    low, high = wilson(count, of)
    return {
        "rate": round(count / of, 4),
        "count": count,
        "of": of,
        "low": round(low, 4),
        "high": round(high, 4),
    }


def rate_of(outcomes: Iterable[bool | None]) -> Rate:
    """The share of true outcomes, leaving out the unscored."""
    scored = [outcome for outcome in outcomes if outcome is not None]
    return rate(sum(scored), len(scored))


def describe_rate(share: Rate) -> str:
    if share["rate"] is None:
        return "n/a"
    return f"{share['count']}/{share['of']} = {share['rate']:.0%} ({share['low']:.0%} to {share['high']:.0%})"


def paired_test(gained: int, lost: int) -> float:
    """McNemar's exact two-sided p-value, from the questions that flipped each way."""
    flipped = gained + lost
    tail = sum(math.comb(flipped, k) for k in range(min(gained, lost) + 1))
    return min(1.0, 2 * tail / 2**flipped)


def paired_interval(gained: int, lost: int, n: int) -> tuple[float, float]:
    """Bonett and Price's interval for the change (gained - lost) / n between two runs on n questions."""
    if n == 0:
        return -1.0, 1.0
    up, down = (gained + 1) / (n + 2), (lost + 1) / (n + 2)
    half = Z * math.sqrt((up + down - (up - down) ** 2) / (n + 2))
    return max(-1.0, up - down - half), min(1.0, up - down + half)
