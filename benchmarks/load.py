"""A bounded load test on loopback: one client, then many, each against a fresh server.

python benchmarks/load.py WORKSPACE_OR_EXPORT DATA/wiki/questions.jsonl
"""

import asyncio
import itertools
import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import click
import httpx2
import numpy as np
from serving import Server, answerable_questions, serving

# Each client gets an address of its own. The cache is too small for the questions to come round to it.
SETTINGS = ["serve.trusted_proxies=127.0.0.1", "cache.max_entries=8"]
HANG_SECONDS = 150
SLOW_SECONDS = 0.1
PROBE_SECONDS = 1.1  # Just within one client's rate limit.


class Load:
    def __init__(self, server: Server, http: httpx2.AsyncClient, questions: list[str]) -> None:
        self.server, self.http = server, http
        self.questions = itertools.cycle(questions)
        self.statuses: Counter[str] = Counter()
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.memory: list[float] = []
        self.slow_probes: list[float] = []  # When each one began.

    async def ask(self, question: str, client: int) -> tuple[httpx2.Response | None, float]:
        started, address = time.monotonic(), {"X-Forwarded-For": f"192.0.2.{client}"}
        try:
            response = await self.http.post("/api/ask", json={"question": question}, headers=address)
        except httpx2.TransportError as error:
            self.statuses[type(error).__name__] += 1
            return None, time.monotonic() - started
        self.statuses[str(response.status_code)] += 1
        return response, time.monotonic() - started

    async def reader(self, client: int, until: float) -> None:
        """Asks again at once after an answer, and about a second after being turned away."""
        question, pauses = next(self.questions), random.Random(client)
        while time.monotonic() < until:
            response, seconds = await self.ask(question, client)
            if response is not None and response.is_success:
                self.seconds["rewording_hit" if response.json()["cached"] else "answer"].append(seconds)
                question = next(self.questions)
            else:
                self.seconds["turned_away"].append(seconds)
                await asyncio.sleep(pauses.uniform(0.5, 1.5))

    async def probe(self, cached_question: str, until: float) -> None:
        while time.monotonic() < until:
            started = time.monotonic()
            self.statuses[str((await self.http.get("/healthz")).status_code)] += 1
            self.seconds["healthz"].append(time.monotonic() - started)
            self.seconds["cache_hit"].append((await self.ask(cached_question, 0))[1])
            if max(self.seconds[name][-1] for name in ("healthz", "cache_hit")) > SLOW_SECONDS:
                self.slow_probes.append(started)
            self.memory.append(self.server.resident_mb())
            await asyncio.sleep(PROBE_SECONDS)


async def measure(server: Server, questions: list[str], clients: int, seconds: float) -> dict[str, Any]:
    limits = httpx2.Limits(max_connections=None, keepalive_expiry=2)
    async with httpx2.AsyncClient(
        base_url=server.url, timeout=HANG_SECONDS, limits=limits, trust_env=False
    ) as http:
        load = Load(server, http, questions[:-10])
        for repeated in questions[-10:]:
            response, _ = await load.ask(repeated, 0)
            if response is not None and response.json().get("status") == "ok":
                break
        else:
            raise click.ClickException("None of the last ten questions was answered, so none can be cached.")
        started = time.monotonic()
        until = started + seconds
        await asyncio.gather(
            load.probe(repeated, until), *(load.reader(n + 1, until) for n in range(clients))
        )
        elapsed = time.monotonic() - started
    return {
        "clients": clients,
        "answers_a_minute": round(60 * len(load.seconds["answer"]) / elapsed, 1),
        "statuses": load.statuses,
        "seconds": {name: summarise(values) for name, values in load.seconds.items() if values},
        "slow_probes_at_second": [round(moment - started) for moment in load.slow_probes],
        "mb_by_fifth": [round(part.max()) for part in np.array_split(load.memory, 5) if len(part)],
    }


def summarise(values: list[float]) -> dict[str, float]:
    middle, high, most = np.percentile(values, [50, 95, 100]).round(3)
    return {"count": len(values), "p50": middle, "p95": high, "max": most}


@click.command(help=__doc__)
@click.argument("served", type=click.Path(exists=True, path_type=Path))
@click.argument("questions", type=click.Path(exists=True, path_type=Path))
@click.option("--clients", default=32, type=click.IntRange(2, 200))
@click.option("--seconds", default=300, type=click.IntRange(1, 3600), help="For the many clients.")
@click.option("--baseline-seconds", default=90, type=click.IntRange(1, 3600), help="For the one client.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE")
def main(
    served: Path,
    questions: Path,
    clients: int,
    seconds: int,
    baseline_seconds: int,
    settings: tuple[str, ...],
) -> None:
    rates = []
    # Alone, a client on a fast preset would measure its rate limit.
    for count, duration, extra in (
        (1, baseline_seconds, ["serve.requests_per_minute=100000"]),
        (clients, seconds, []),
    ):
        with serving(served, [*SETTINGS, *extra, *settings]) as server:
            result = asyncio.run(measure(server, answerable_questions(questions), count, duration))
        rates.append(result["answers_a_minute"])
        click.echo(json.dumps(result))
    click.echo(json.dumps({"many_over_one": round(rates[1] / rates[0], 2) if rates[0] else None}))


if __name__ == "__main__":
    main()
