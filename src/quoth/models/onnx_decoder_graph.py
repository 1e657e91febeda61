"""Llama and Qwen2 decoders as ONNX graphs that extend a KV cache in place."""

from pathlib import Path
from typing import Any

import numpy as np

from quoth.models.onnx_graph import Graph, Weights, ints
from quoth.models.onnx_support import decoder_shape
from quoth.records.progress import progress


def build_decoder(graph: Graph, folder: Path, config: dict[str, Any]) -> None:
    """Inputs: new `ids`, the `total` length with them, and the index of the `first` that needs logits."""
    weights, shape = Weights(folder, ["model."]), decoder_shape(config)
    states = graph.lookup(weights.table("embed_tokens.weight"), graph.input("ids", np.int64, [1, "tokens"]))
    total, first = graph.input("total", np.int32, [1]), graph.input("first", np.int64, [1])
    last = graph.op("Sub", total, np.array([1], np.int32))
    frequencies = shape.rope_theta ** -(np.arange(0, shape.head_size, 2) / shape.head_size)
    angles = np.outer(np.arange(shape.context), frequencies)
    rotary = [graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def normed_linear(value: str, norm: str, names: list[str]) -> str:
        # The gain is shared evenly between input and weights, so that neither takes all of its outliers.
        gain = weights[f"{norm}.weight"]
        balance = np.sqrt(np.maximum(abs(gain), 1e-6))
        value = graph.op("SimplifiedLayerNormalization", value, balance, epsilon=config["rms_norm_eps"])
        bias = weights.stacked(names, "bias") if f"{names[0]}.bias" in weights else None
        return graph.rotated_linear(value, weights.stacked(names, "weight") * (gain / balance), bias)

    for index in progress(range(shape.layers), "Converting the generator, once"):
        layer = f"layers.{index}"
        past = [
            graph.input(f"past_{part}{index}", np.float32, [1, shape.kv_heads, "room", shape.head_size])
            for part in "kv"
        ]
        present = [f"present_{part}{index}" for part in "kv"]
        packed = normed_linear(
            states, f"{layer}.input_layernorm", [f"{layer}.self_attn.{p}_proj" for p in "qkv"]
        )
        attended = graph.op(
            "GroupQueryAttention",
            *(packed, "", "", *past, last, total, *rotary),
            names=[f"attended{index}", *present],
            num_heads=config["num_attention_heads"],
            kv_num_heads=shape.kv_heads,
            do_rotary=1,
        )
        for name in present:
            graph.output(name)
        if index == shape.layers - 1:  # Earlier tokens have now left all that they leave in the cache.
            end = ints(shape.context)
            states, attended = (graph.op("Slice", item, first, end, ints(1)) for item in (states, attended))
        states = graph.op(
            "Add", states, graph.rotated_linear(attended, weights[f"{layer}.self_attn.o_proj.weight"])
        )
        names = [f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj"]
        gate, up = graph.split(normed_linear(states, f"{layer}.post_attention_layernorm", names), 2)
        inner = graph.op("Mul", graph.op("QuickGelu", gate, alpha=1.0), up)  # With alpha 1 this is SiLU.
        states = graph.op(
            "Add", states, graph.rotated_linear(inner, weights[f"{layer}.mlp.down_proj.weight"])
        )

    logits = normed_linear(states, "norm", ["lm_head" if "lm_head.weight" in weights else "embed_tokens"])
    graph.output(graph.op("Identity", logits, names=["logits"]))
