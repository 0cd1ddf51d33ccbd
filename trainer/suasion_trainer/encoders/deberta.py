"""DeBERTa, whose attention also scores each token against the distance to the other."""

import math

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedConfig
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from ..graph import Graph
from .base import Family, attend, by_distance, finish_layer, normalise, require, require_activation
from .packing import attend_packed, padded, per_token


class Deberta(Family):
    """The first version, as in deberta-large and deberta-xlarge."""

    def check(self, config: PreTrainedConfig, window: int) -> None:
        require_activation(config)
        relative = config.relative_attention and sorted(config.pos_att_type or []) == ["c2p", "p2c"]
        require(relative and not config.position_biased_input, config, "has relative positions alone, both ways")
        plain = getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
        extras = config.type_vocab_size or getattr(config, "talking_head", 0) or getattr(config, "conv_kernel_size", 0)
        require(plain and not extras, config, "has no segments, embedding projection, talking heads or convolution")

    def position_rows(self, config: PreTrainedConfig) -> Tensor:
        """The row of the position table for each distance, from the most negative up."""
        reach = _reach(config)
        return torch.arange(2 * reach + 1).clamp(max=2 * reach - 1)

    def position_table(self, g: Graph, config: PreTrainedConfig, stack: str) -> str:
        return g.parameter(f"{stack}.rel_embeddings.weight")

    def project(self, g: Graph, config: PreTrainedConfig, block: str, x: str) -> list[str]:
        kept = (0,) if g.for_cuda else (0, 0)  # the axes that count tokens
        by_head = g.op("Reshape", g.product(x, f"{block}.in_proj"), g.axes(*kept, config.num_attention_heads, 3, -1))
        query, key, value = (
            g.op("Reshape", g.op("Gather", by_head, g.constant(part, np.int64), axis=len(kept) + 1), g.axes(*kept, -1))
            for part in range(3)
        )
        return [
            g.op("Add", query, g.parameter(f"{block}.q_bias")),
            key,
            g.op("Add", value, g.parameter(f"{block}.v_bias")),
        ]

    def project_positions(self, g: Graph, config: PreTrainedConfig, block: str, table: str) -> tuple[str, str]:
        """Gives the positions as queries and as keys."""
        return _fixed_linear(g, table, f"{block}.pos_q_proj"), g.op("MatMul", table, g.weight(f"{block}.pos_proj"))

    def emit(self, g: Graph, config: PreTrainedConfig, prefix: str) -> str:
        g.input("token_type_ids")  # unused, but the service feeds every graph alike
        words = g.look_up(f"{prefix}.embeddings.word_embeddings.weight", per_token(g, "input_ids"))
        x = normalise(g, config, f"{prefix}.embeddings.LayerNorm", words)

        heads, stack = config.num_attention_heads, f"{prefix}.encoder"
        scale = 1 / math.sqrt(3 * config.hidden_size / heads)
        table, rows = self.position_table(g, config, stack), by_distance(g, self.position_rows(config))
        shape = g.op(
            "Concat", g.op("Shape", g.input("input_ids") if g.for_cuda else words, end=1), g.axes(heads, 1, 1), axis=0
        )
        forward, backward = g.op("Expand", rows, shape), g.op("Expand", g.op("Transpose", rows), shape)

        def against(tokens: str, positions: str, wanted: str) -> str:
            tokens = g.op("Transpose", g.op("Reshape", padded(g, tokens), g.axes(0, 0, heads, -1)), perm=[0, 2, 1, 3])
            positions = g.op("Transpose", g.op("Reshape", positions, g.axes(0, heads, -1)), perm=[1, 2, 0])
            scores = g.op("MatMul", tokens, g.op("Mul", positions, g.constant(scale)))
            return g.op("GatherElements", scores, wanted, axis=-1)

        for index in range(config.num_hidden_layers):
            layer = f"{stack}.layer.{index}"
            query, key, _ = qkv = self.project(g, config, f"{layer}.attention.self", x)
            as_queries, as_keys = self.project_positions(g, config, f"{layer}.attention.self", table)
            from_keys = g.op("Transpose", against(key, as_queries, backward), perm=[0, 1, 3, 2])
            added = g.op("Add", against(query, as_keys, forward), from_keys)
            if g.for_cuda:
                attended = attend_packed(g, config, qkv, added, scale)
            else:
                attended = attend(g, qkv, heads, added=added, scale=scale)
            x = finish_layer(g, config, layer, attended, x)
        return padded(g, x)


class DebertaV2(Deberta):
    """Versions 2 and 3."""

    def position_rows(self, config: PreTrainedConfig) -> Tensor:
        buckets, reach = getattr(config, "position_buckets", -1), _reach(config)
        if buckets <= 0:
            return super().position_rows(config)
        bucketed: Tensor = make_log_bucket_position(torch.arange(-2 * reach, 2 * reach + 1), buckets, reach)
        return (bucketed.long() + int(buckets)).clamp(0, 2 * buckets - 1)

    def position_table(self, g: Graph, config: PreTrainedConfig, stack: str) -> str:
        table = super().position_table(g, config, stack)
        normalised = "layer_norm" in getattr(config, "norm_rel_ebd", "").lower()
        return normalise(g, config, f"{stack}.LayerNorm", table) if normalised else table

    def project(self, g: Graph, config: PreTrainedConfig, block: str, x: str) -> list[str]:
        return [g.linear(x, f"{block}.{name}_proj") for name in ("query", "key", "value")]

    def project_positions(self, g: Graph, config: PreTrainedConfig, block: str, table: str) -> tuple[str, str]:
        own = "" if getattr(config, "share_att_key", False) else "pos_"
        return _fixed_linear(g, table, f"{block}.{own}query_proj"), _fixed_linear(g, table, f"{block}.{own}key_proj")


def _reach(config: PreTrainedConfig) -> int:
    return int(config.max_relative_positions if config.max_relative_positions > 0 else config.max_position_embeddings)


def _fixed_linear(g: Graph, constant: str, layer: str) -> str:
    """Plain operators on constants, which ONNX Runtime works out once, when it loads the graph."""
    return g.op("Add", g.op("MatMul", constant, g.weight(layer)), g.parameter(f"{layer}.bias"))
