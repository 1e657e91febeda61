"""Greedy decoding on plain transformers: the reference, and the path for GPUs and other architectures."""

import copy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from quoth.models.torch_encoder import loading


class TorchDecoder:
    def __init__(self, folder: Path, device: str, dtype: str) -> None:
        with loading(folder):
            self._model = (
                AutoModelForCausalLM.from_pretrained(folder, dtype=getattr(torch, dtype)).to(device).eval()
            )
        self.context: int = getattr(self._model.config, "max_position_embeddings", 32768)
        self._prefix: list[int] = []
        self._prefix_cache: Any = None

    def decode(self, prompt: list[int], reuse: int, limit: int, poll: Callable[[], None]) -> Iterator[int]:
        if prompt[:reuse] != self._prefix:
            self._prefix_cache = self._step(prompt[:reuse], None)[1] if reuse else None
            self._prefix = prompt[:reuse]
        tokens, cache = prompt[reuse:], copy.deepcopy(self._prefix_cache)
        for _ in range(limit):
            poll()
            token, cache = self._step(tokens, cache)
            yield token
            tokens = [token]

    def _step(self, tokens: list[int], cache: Any) -> tuple[int, Any]:
        with torch.no_grad():
            ids = torch.tensor([tokens], device=self._model.device)
            out = self._model(input_ids=ids, cache=cache, use_cache=True, logits_to_keep=1)
        return int(out.logits[0, -1].argmax()), out.cache
