"""T5, run for one step of its decoder: the state from which it would write its first token."""

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig
from transformers.models.t5.modeling_t5 import T5Attention

from ..batches import Batch
from ..graph import Graph
from .base import Family, attend, by_bucket, require


class T5(Family):
    fits_float16 = False  # its activations overflow it

    def check(self, config: PreTrainedConfig, window: int) -> None:
        require(config.feed_forward_proj == "relu", config, "is of the first version, with ReLU")

    def run(self, encoder: nn.Module, batch: Batch) -> Tensor:
        start = torch.zeros_like(batch.input_ids[:, :1])  # T5 starts from its padding token
        hidden: Tensor = encoder(
            input_ids=batch.input_ids, attention_mask=batch.attention_mask, decoder_input_ids=start, use_cache=False
        ).last_hidden_state
        return hidden

    def emit(self, g: Graph, config: PreTrainedConfig, prefix: str) -> str:
        def normalise(x: str, norm: str) -> str:
            mean_square = g.op("ReduceMean", g.op("Mul", x, x), g.axes(-1))
            root = g.op("Sqrt", g.op("Add", mean_square, g.constant(config.layer_norm_epsilon)))
            return g.op("Mul", g.op("Div", x, root), g.parameter(f"{norm}.weight"))

        def attention(block: str, queries: str, memory: str, added: str = "") -> str:
            qkv = [g.product(queries, f"{block}.q"), g.product(memory, f"{block}.k"), g.product(memory, f"{block}.v")]
            attended = attend(g, qkv, config.num_heads, added=added, alone=queries != memory, scale=1.0)
            return g.product(attended, f"{block}.o")

        def feed_forward(x: str, step: str) -> str:
            wide = g.op("Relu", g.product(normalise(x, f"{step}.layer_norm"), f"{step}.DenseReluDense.wi"))
            return g.op("Add", x, g.product(wide, f"{step}.DenseReluDense.wo", activated=True))

        g.input("token_type_ids")  # unused, but the service feeds every graph alike
        ids, table = g.input("input_ids"), f"{prefix}.shared.weight"
        x, positions = g.look_up(table, ids), self._position_scores(g, config, prefix)
        for index in range(config.num_layers):
            steps = f"{prefix}.encoder.block.{index}.layer"
            normal = normalise(x, f"{steps}.0.layer_norm")
            x = g.op("Add", x, attention(f"{steps}.0.SelfAttention", normal, normal, positions))
            x = feed_forward(x, f"{steps}.1")
        memory = normalise(x, f"{prefix}.encoder.final_layer_norm")

        first = g.op("Slice", ids, g.axes(0), g.axes(1), g.axes(1))
        x = g.look_up(table, g.op("Mul", first, g.constant(0, np.int64)))
        for index in range(config.num_decoder_layers):
            steps = f"{prefix}.decoder.block.{index}.layer"
            # A lone token gives itself all its attention.
            own = g.product(normalise(x, f"{steps}.0.layer_norm"), f"{steps}.0.SelfAttention.v")
            x = g.op("Add", x, g.product(own, f"{steps}.0.SelfAttention.o"))
            x = g.op("Add", x, attention(f"{steps}.1.EncDecAttention", normalise(x, f"{steps}.1.layer_norm"), memory))
            x = feed_forward(x, f"{steps}.2")
        return normalise(x, f"{prefix}.decoder.final_layer_norm")

    def _position_scores(self, g: Graph, config: PreTrainedConfig, prefix: str) -> str:
        reach = config.relative_attention_max_distance
        buckets = T5Attention._relative_position_bucket(
            -torch.arange(-reach, reach + 1), num_buckets=config.relative_attention_num_buckets, max_distance=reach
        )
        return by_bucket(g, f"{prefix}.encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight", buckets)
