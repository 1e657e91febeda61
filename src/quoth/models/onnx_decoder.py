"""Greedy decoding on ONNX Runtime, verifying several tokens a step where the reply copies the prompt."""

from collections.abc import Callable, Iterator

import numpy as np

from quoth.models.chat import shared_length
from quoth.models.hardware import cores
from quoth.models.hub import model_folder, model_json
from quoth.models.onnx_store import open_session
from quoth.models.onnx_support import decoder_shape

_PREFILL_TOKENS = 128  # Between looks at whether anyone is still waiting.
_ROOM_STEP = 1024
# Tokens to draft after a match of each length. A wrong one costs compute, so a short match earns few.
_DRAFT_LENGTHS = (0, 1, 3, 3, 5, 7)


class OnnxDecoder:
    def __init__(self, spec: str) -> None:
        self._shape = decoder_shape(model_json(model_folder(spec), "config.json"))
        self.context = self._shape.context
        self._session = open_session(spec, "decoder", cores())
        self._binding = self._session.io_binding()
        self._caches: list[object] = []
        self._room = 0
        self._held: list[int] = []  # The tokens whose keys and values are in the cache.

    def decode(self, prompt: list[int], reuse: int, limit: int, poll: Callable[[], None]) -> Iterator[int]:
        self._make_room(len(prompt) + limit + max(_DRAFT_LENGTHS))
        del self._held[min(reuse, shared_length(self._held, prompt)) :]
        while len(self._held) < len(prompt):
            poll()
            [token] = self._step(prompt[len(self._held) : len(self._held) + _PREFILL_TOKENS], 1)
        while True:
            yield token
            poll()
            draft = draft_tokens([*self._held, token])[: self.context - len(self._held) - 1]
            chosen = self._step([token, *draft], 1 + len(draft))
            right = shared_length(draft, chosen)
            del self._held[len(self._held) - len(draft) + right :]
            yield from chosen[:right]
            token = chosen[right]

    def _step(self, tokens: list[int], wanted: int) -> list[int]:
        """Add `tokens` to the cache, and return the best next token after each of the last `wanted`."""
        binding = self._binding
        inputs = {
            "ids": np.array([tokens], np.int64),
            "total": np.array([len(self._held) + len(tokens)], np.int32),
            "first": np.array([len(tokens) - wanted], np.int64),
        }
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        self._session.run_with_iobinding(binding)
        self._held += tokens
        return binding.get_outputs()[-1].numpy()[0].argmax(axis=-1).tolist()

    def _make_room(self, tokens: int) -> None:
        if tokens <= self._room:
            return
        from onnxruntime import OrtValue  # Only after onnx_store has turned its usage reports off.

        shape = self._shape
        self._room, self._held, self._caches = -(-tokens // _ROOM_STEP) * _ROOM_STEP, [], []
        self._binding = self._session.io_binding()
        for name in (f"{part}{layer}" for layer in range(shape.layers) for part in "kv"):
            cache = OrtValue.ortvalue_from_numpy(
                np.zeros((1, shape.kv_heads, self._room, shape.head_size), np.float32)
            )
            # One buffer as both input and output: attention then appends to it and copies nothing.
            self._binding.bind_ortvalue_input(f"past_{name}", cache)
            self._binding.bind_ortvalue_output(f"present_{name}", cache)
            self._caches.append(cache)


def draft_tokens(tokens: list[int]) -> list[int]:
    """What followed the longest, then latest, earlier occurrence of the way `tokens` ends."""
    best_length, best_end = 0, 0
    for end in range(len(tokens) - 1, 0, -1):
        length = 0
        while length < min(end, len(_DRAFT_LENGTHS) - 1) and tokens[end - 1 - length] == tokens[-1 - length]:
            length += 1
        if length > best_length:
            best_length, best_end = length, end
    return tokens[best_end : best_end + _DRAFT_LENGTHS[best_length]]
