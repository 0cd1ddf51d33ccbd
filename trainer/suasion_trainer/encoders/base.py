"""What every family provides, and the pieces of graph that they share."""

from abc import ABC, abstractmethod

import numpy as np
from onnx import TensorProto
from torch import Tensor, nn
from transformers import PreTrainedConfig

from ..errors import TrainerError
from ..graph import MICROSOFT, Graph
from ..rows import Batch

_ACTIVATIONS = {"gelu": "BiasGelu", "gelu_new": "FastGelu"}


class Family(ABC):
    @abstractmethod
    def check(self, config: PreTrainedConfig, window: int) -> None:
        """Refuses, before any training, an encoder that could not be exported after it."""

    def adapt(self, config: PreTrainedConfig) -> None:
        # Attention dropout rules out the fused kernel, and more than doubles the time of a long row on a CPU.
        config.attention_probs_dropout_prob = 0.0

    def run(self, encoder: nn.Module, batch: Batch) -> Tensor:
        hidden: Tensor = encoder(
            input_ids=batch.input_ids, attention_mask=batch.attention_mask, token_type_ids=batch.token_type_ids
        ).last_hidden_state
        return hidden

    @abstractmethod
    def emit(self, g: Graph, config: PreTrainedConfig, prefix: str) -> str:
        """Adds `run` to a graph, for the parameters whose names start with prefix."""


def require(condition: bool, config: PreTrainedConfig, need: str) -> None:
    if not condition:
        raise TrainerError(f"cannot export a {config.model_type} encoder unless it {need}")


def require_gelu(config: PreTrainedConfig) -> None:
    require(config.hidden_act in _ACTIVATIONS, config, "uses GELU")


def attend(g: Graph, qkv: list[str], heads: int, *, bias: str = "", added: str = "", **attributes: float) -> str:
    """Attention over the unpadded tokens. bias goes on the three projections, and added on the scores."""
    mask = g.op("Cast", g.input("attention_mask"), to=TensorProto.INT32)
    return g.op("MultiHeadAttention", *qkv, bias, mask, added, domain=MICROSOFT, num_heads=heads, **attributes)


def self_attend(g: Graph, config: PreTrainedConfig, x: str, projections: list[str], added: str) -> str:
    """Attention of x to itself, through the named query, key and value layers."""
    qkv = [g.product(x, projection) for projection in projections]
    bias = g.op("Concat", *(g.parameter(f"{projection}.bias") for projection in projections), axis=0)
    return attend(g, qkv, config.num_attention_heads, bias=bias, added=added)


def add_and_normalise(g: Graph, config: PreTrainedConfig, norm: str, x: str, skip: str, *bias: str) -> str:
    weights = g.parameter(f"{norm}.weight"), g.parameter(f"{norm}.bias")
    return g.op("SkipLayerNormalization", x, skip, *weights, *bias, domain=MICROSOFT, epsilon=config.layer_norm_eps)


def finish_layer(g: Graph, config: PreTrainedConfig, layer: str, attended: str, x: str) -> str:
    """All of a BERT layer that follows its attention."""
    return feed_forward(g, config, layer, _close_block(g, config, f"{layer}.attention.output", attended, x))


def feed_forward(g: Graph, config: PreTrainedConfig, layer: str, x: str) -> str:
    widen, activation = f"{layer}.intermediate.dense", _ACTIVATIONS[config.hidden_act]
    wide = g.op(activation, g.product(x, widen), g.parameter(f"{widen}.bias"), domain=MICROSOFT)
    return _close_block(g, config, f"{layer}.output", wide, x)


def _close_block(g: Graph, config: PreTrainedConfig, block: str, inner: str, skip: str) -> str:
    product, bias = g.product(inner, f"{block}.dense"), g.parameter(f"{block}.dense.bias")
    return add_and_normalise(g, config, f"{block}.LayerNorm", product, skip, bias)


def by_bucket(g: Graph, parameter: str, buckets: Tensor) -> str:
    """Gives each head's addition to its attention scores, from a table with a row for each bucket of distances."""
    scores = g.op("Transpose", g.op("Gather", g.parameter(parameter), by_distance(g, buckets)), perm=[2, 0, 1])
    return g.op("Unsqueeze", scores, g.axes(0))


def by_distance(g: Graph, table: Tensor) -> str:
    """Gives a matrix with the table's entry for i - j at (i, j). Its middle is 0, and its ends stand for all beyond."""
    reach = len(table) // 2
    width = g.op("Gather", g.op("Shape", g.input("input_ids")), g.constant(1, np.int64))
    places = g.op("Range", g.constant(0, np.int64), width, g.constant(1, np.int64))
    distances = g.op("Sub", g.op("Unsqueeze", places, g.axes(1)), g.op("Sub", places, g.constant(reach, np.int64)))
    clipped = g.op("Clip", distances, g.constant(0, np.int64), g.constant(2 * reach, np.int64))
    return g.op("Gather", g.constant(table.numpy(), table.numpy().dtype.type), clipped)
