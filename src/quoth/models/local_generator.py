"""A chat model that runs in this process."""

import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Protocol

from quoth.errors import QuothError
from quoth.models.chat import ChatFormat
from quoth.models.hardware import describe_hardware, pick_device, pick_dtype
from quoth.models.hub import fingerprint, model_folder
from quoth.models.interfaces import Cancelled, Generation, IsCancelled, Prompt
from quoth.models.lazy import once
from quoth.models.onnx_support import ONNX_BACKEND, can_convert_decoder
from quoth.models.params import RuntimeParams


class Decoder(Protocol):
    context: int

    def decode(self, prompt: list[int], reuse: int, limit: int, poll: Callable[[], None]) -> Iterator[int]:
        """At least `limit` greedy tokens. The first `reuse` of the prompt may come from an earlier call."""


class LocalGenerator:
    concurrency = 1

    def __init__(self, spec: str, runtime: RuntimeParams, prefix_cache: bool = True) -> None:
        self._spec, self._runtime, self._prefix_cache = spec, runtime, prefix_cache
        self._chat = once(lambda: ChatFormat(spec, model_folder(spec)))
        self._decoder = once(self._load)
        self._busy = threading.Lock()

    @cached_property
    def identity(self) -> str:
        backend = (
            ONNX_BACKEND
            if self._on_onnx
            else f"{pick_device(self._runtime.device)} {pick_dtype(self._runtime)}"
        )
        return f"{fingerprint(self._spec)} {backend}{'' if self._prefix_cache else ' no-prefix-cache'}"

    def warm(self) -> None:
        self._chat()
        self._decoder()

    def generate(self, prompt: Prompt, cancelled: IsCancelled | None = None) -> Generation:
        def poll() -> None:
            if cancelled and cancelled():
                raise Cancelled

        chat, decoder = self._chat(), self._decoder()
        tokens, fixed = chat.tokens(prompt)
        if len(tokens) + prompt.max_tokens > decoder.context:
            raise QuothError(
                f"A prompt of {len(tokens)} tokens and its answer don't fit the {decoder.context} that "
                f"{self._spec} reads. Lower rerank.keep, chunk.words or generate.max_tokens in params.yaml."
            )
        reuse = fixed if self._prefix_cache else 0
        reply: list[int] = []
        text, finished = "", False
        with self._busy:
            started = time.perf_counter()
            for token in decoder.decode(tokens, reuse, prompt.max_tokens, poll):
                reply.append(token)
                text = chat.text(reply)
                stops = [
                    at for stop in prompt.stop if (at := text.find(stop, len(text) - len(text.lstrip()))) >= 0
                ]
                text, finished = text[: min(stops, default=None)], bool(stops) or token in chat.end_tokens
                if finished or len(reply) == prompt.max_tokens:
                    break
            seconds = time.perf_counter() - started
        text = (prompt.reply_start + text).strip()
        return Generation(text, len(tokens), len(reply), reuse, truncated=not finished, seconds=seconds)

    @cached_property
    def _on_onnx(self) -> bool:
        wanted = describe_hardware(self._runtime)["backend"] == "onnx"
        return wanted and can_convert_decoder(model_folder(self._spec))

    def _load(self) -> Decoder:
        if self._on_onnx:
            from quoth.models.onnx_decoder import OnnxDecoder

            return OnnxDecoder(self._spec)
        from quoth.models.torch_decoder import TorchDecoder

        return TorchDecoder(
            model_folder(self._spec), pick_device(self._runtime.device), pick_dtype(self._runtime)
        )
