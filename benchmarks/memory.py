"""Peak memory of `quoth serve` on an export of each preset: start, answers four at a time, and a swap.

python benchmarks/memory.py DATA/wiki/posts DATA/wiki/questions.jsonl --preset quoting --preset server
"""

import json
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import httpx2
from serving import QUOTH, Server, answerable_questions, serving

from quoth.workspace.params import load_params, set_params

SWAP_SECONDS = 300


class _ModelServer(BaseHTTPRequestHandler):
    """Stands in for a model server, whose memory is not Quoth's. It echoes a line, so that the check runs."""

    def do_POST(self) -> None:
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        message = {"role": "assistant", "content": f"Indeed, {max(prompt.splitlines(), key=len)}"}
        body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Keep the output to the results."""


@contextmanager
def model_server() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _ModelServer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def quoth(folder: Path, *arguments: str) -> None:
    done = subprocess.run([*QUOTH, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stdout + done.stderr)


def exercise(server: Server, root: Path, questions: list[str]) -> None:
    with (
        httpx2.Client(base_url=server.url, timeout=600, trust_env=False) as http,
        ThreadPoolExecutor(4) as pool,
    ):
        for response in pool.map(
            lambda question: http.post("/api/ask", json={"question": question}), questions
        ):
            response.raise_for_status()
            server.resident_mb()
        before, deadline = http.get("/healthz").json(), time.monotonic() + SWAP_SECONDS
        set_params(root / "params.yaml", {"cache.max_entries": 999})
        quoth(root, "export")
        while http.get("/healthz").json() == before and time.monotonic() < deadline:
            time.sleep(0.2)
        server.resident_mb()


@click.command(help=__doc__)
@click.argument("content", type=click.Path(exists=True, resolve_path=True))
@click.argument("questions", type=click.Path(exists=True, path_type=Path))
@click.option("--preset", "presets", multiple=True, default=["default", "quoting", "server", "multilingual"])
@click.option("--count", default=12, type=click.IntRange(1), help="Questions to ask.")
def main(content: str, questions: Path, presets: tuple[str, ...], count: int) -> None:
    patient = ["serve.wait_s=600", "serve.timeout_s=600", "serve.requests_per_minute=100000"]
    for preset in presets:
        with TemporaryDirectory() as folder, model_server() as base_url:
            root = Path(folder)
            quoth(root, "init", ".", "--content", content, "--preset", preset)
            if load_params(root / "params.yaml").generate.base_url:
                set_params(
                    root / "params.yaml", {"generate.base_url": base_url, "generate.api_key_env": None}
                )
            quoth(root, "build", "embed", "bm25")
            quoth(root, "export")
            with serving(root / "site.quoth", patient) as server:
                idle = server.resident_mb()
                exercise(server, root, answerable_questions(questions)[:count])
        click.echo(json.dumps({"preset": preset, "idle_mb": round(idle), "peak_mb": round(server.peak_mb)}))


if __name__ == "__main__":
    main()
