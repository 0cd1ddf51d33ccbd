"""What every family provides, and the pieces of graph that they share."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor, nn
from transformers import PreTrainedConfig

from ..batches import Batch
from ..errors import TrainerError
from ..graph import MICROSOFT, Graph
from .packing import self_attend_packed

_GELUS = {"gelu": "Gelu", "gelu_new": "FastGelu"}
_MASKED = 1e9


class Family(ABC):
    fits_float16 = True

    @abstractmethod
    def check(self, config: PreTrainedConfig, window: int) -> None:
        """Refuses, before any training, an encoder that could not be exported after it."""

    def adapt(self, config: PreTrainedConfig) -> None:
        # Attention dropout rules out the fused kernel, and more than doubles the time of a long text on a CPU.
        config.attention_probs_dropout_prob = 0.0

    def set_dropout(self, config: PreTrainedConfig, rate: float) -> None:
        config.hidden_dropout_prob = config.dropout_rate = rate  # the second is T5's name

    def rounds_input(self, layer: str) -> bool:
        """Says whether an int8 graph rounds that linear layer's input. If not, only its weights are integers."""
        return True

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


def require_activation(config: PreTrainedConfig) -> None:
    require(config.hidden_act in (*_GELUS, "relu"), config, "uses GELU or ReLU")


def require_window(window: int, longest: int) -> None:
    if window > longest:
        raise TrainerError(f"the window is {window} tokens, and the encoder reads at most {longest}")


def attend(g: Graph, qkv: list[str], heads: int, *, added: str = "", alone: bool = False, **attributes: Any) -> str:
    """Attention over the unpadded tokens. added goes on the scores, and alone says that a sequence has one query."""
    mask = g.input("attention_mask")
    if g.for_cuda:
        lengths = g.op("ReduceSum", g.op("Cast", mask, to=TensorProto.INT32), g.axes(1), keepdims=0)
        return g.op("MultiHeadAttention", *qkv, "", lengths, added, domain=MICROSOFT, num_heads=heads, **attributes)

    padding = g.op("Mul", g.op("Sub", g.to_float(mask), g.constant(1)), g.constant(_MASKED))
    padding = g.op("Unsqueeze", padding, g.axes(1, 2))
    if added:
        padding = g.op("Add", padding, added)
    else:
        queries = g.axes(2) if alone else g.op("Shape", mask, start=1)
        padding = g.op("Expand", padding, g.op("Concat", queries, g.axes(1), axis=0))
    # The kernel for a single query sums in an order that padding changes, so such a query is asked twice.
    query = g.op("Concat", qkv[0], qkv[0], axis=1) if alone else qkv[0]
    # On a CPU this takes less than half the time of MultiHeadAttention, for short sequences.
    attended = g.op("Attention", query, *qkv[1:], padding, q_num_heads=heads, kv_num_heads=heads, **attributes)
    return g.op("Slice", attended, g.axes(0), g.axes(1), g.axes(1)) if alone else attended


def self_attend(g: Graph, config: PreTrainedConfig, x: str, projections: list[str], added: str) -> str:
    """Attention of x to itself, through the named query, key and value layers."""
    if g.for_cuda:
        return self_attend_packed(g, config, x, projections, added)
    query, key, value = projections
    # The key's bias would move all of a query's scores alike, which softmax undoes.
    qkv = [g.linear(x, query), g.product(x, key), g.linear(x, value)]
    return attend(g, qkv, config.num_attention_heads, added=added)


def normalise(g: Graph, config: PreTrainedConfig, norm: str, x: str) -> str:
    weights = g.parameter(f"{norm}.weight"), g.parameter(f"{norm}.bias")
    return g.op("LayerNormalization", x, *weights, epsilon=config.layer_norm_eps)


def add_and_normalise(g: Graph, config: PreTrainedConfig, norm: str, x: str, skip: str, bias: str = "") -> str:
    """Only a float16 graph takes a bias, and there x and skip must have one shape."""
    if g.for_cuda:  # ONNX Runtime would fuse these itself only where it can prove the shapes, and never when packed
        operands = x, skip, g.parameter(f"{norm}.weight"), g.parameter(f"{norm}.bias"), bias
        return g.op("SkipLayerNormalization", *operands, domain=MICROSOFT, epsilon=config.layer_norm_eps)
    # On a CPU the fused SkipLayerNormalization takes five times as long as these two.
    return normalise(g, config, norm, g.op("Add", x, skip))


def project_and_normalise(g: Graph, config: PreTrainedConfig, dense: str, norm: str, x: str, skip: str) -> str:
    if g.for_cuda:
        return add_and_normalise(g, config, norm, g.product(x, dense), skip, g.parameter(f"{dense}.bias"))
    return add_and_normalise(g, config, norm, g.linear(x, dense), skip)


def finish_layer(g: Graph, config: PreTrainedConfig, layer: str, attended: str, x: str) -> str:
    """All of a BERT layer that follows its attention."""
    block = f"{layer}.attention.output"
    x = project_and_normalise(g, config, f"{block}.dense", f"{block}.LayerNorm", attended, x)
    return feed_forward(g, config, layer, x)


def _feed_forward_on_cuda(g: Graph, config: PreTrainedConfig, layer: str, x: str) -> str:
    """Each bias is added by the kernel that follows its product."""
    dense = f"{layer}.intermediate.dense"
    if config.hidden_act == "relu":
        wide = g.op("Relu", g.linear(x, dense))
    else:
        gelu = "BiasGelu" if config.hidden_act == "gelu" else "FastGelu"
        wide = g.op(gelu, g.product(x, dense), g.parameter(f"{dense}.bias"), domain=MICROSOFT)
    return project_and_normalise(g, config, f"{layer}.output.dense", f"{layer}.output.LayerNorm", wide, x)


def feed_forward(g: Graph, config: PreTrainedConfig, layer: str, x: str) -> str:
    if g.for_cuda:
        return _feed_forward_on_cuda(g, config, layer, x)
    wide, output = g.linear(x, f"{layer}.intermediate.dense"), f"{layer}.output.dense"
    narrow = g.linear(_activate(g, config, wide, fixed_scale=g.has_fixed_scale(output)), output, activated=True)
    return add_and_normalise(g, config, f"{layer}.output.LayerNorm", narrow, x)


def _activate(g: Graph, config: PreTrainedConfig, x: str, *, fixed_scale: bool) -> str:
    if config.hidden_act == "relu":
        return x if fixed_scale else g.op("Relu", x)  # rounding to a range that starts at zero does the same
    # FastGelu is within 0.0005 of GELU, which is far less than the rounding that follows.
    return g.op("FastGelu" if fixed_scale else _GELUS[config.hidden_act], x, domain=MICROSOFT)


def by_bucket(g: Graph, parameter: str, buckets: Tensor) -> str:
    """Gives each head's addition to its attention scores, from a table with a row for each bucket of distances."""
    scores = g.op("Transpose", g.op("Gather", g.parameter(parameter), by_distance(g, buckets)), perm=[2, 0, 1])
    return g.op("Unsqueeze", scores, g.axes(0))


def sliding_window(g: Graph, reach: int) -> str:
    """Gives an addition to the attention scores that hides the tokens more than reach places away."""
    band = torch.zeros(2 * reach + 3)
    band[[0, -1]] = -1e4
    return g.op("Unsqueeze", by_distance(g, band), g.axes(0, 1))


def by_distance(g: Graph, table: Tensor) -> str:
    """Gives a matrix with the table's entry for i - j at (i, j). Its middle is 0, and its ends stand for all beyond."""
    reach = len(table) // 2
    width = g.op("Gather", g.op("Shape", g.input("input_ids")), g.constant(1, np.int64))
    places = g.op("Range", g.constant(0, np.int64), width, g.constant(1, np.int64))
    distances = g.op("Sub", g.op("Unsqueeze", places, g.axes(1)), g.op("Sub", places, g.constant(reach, np.int64)))
    clipped = g.op("Clip", distances, g.constant(0, np.int64), g.constant(2 * reach, np.int64))
    return g.op("Gather", g.constant(table.numpy(), None if table.is_floating_point() else np.int64), clipped)
