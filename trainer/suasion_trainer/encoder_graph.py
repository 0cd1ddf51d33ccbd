"""The fused ONNX form of a BERT-shaped encoder."""

import numpy as np
from onnx import TensorProto
from transformers import PreTrainedConfig

from .errors import TrainerError
from .graph import MICROSOFT, Graph

_POSITIONS_FOLLOW_PADDING_ID = {"roberta", "xlm-roberta"}
_ARCHITECTURES = {"bert", "electra", *_POSITIONS_FOLLOW_PADDING_ID}


def check_exportable(config: PreTrainedConfig, window: int) -> None:
    """Refuses, before any training, an encoder that could not be exported after it."""
    if config.model_type not in _ARCHITECTURES:
        raise TrainerError(f"cannot export a {config.model_type} encoder, only {', '.join(sorted(_ARCHITECTURES))}")
    if config.hidden_act != "gelu" or getattr(config, "position_embedding_type", "absolute") != "absolute":
        raise TrainerError("cannot export an encoder unless it uses GELU and absolute positions")
    if window > (longest := config.max_position_embeddings - _first_position(config)):
        raise TrainerError(f"the window is {window} tokens, and the encoder reads at most {longest}")


def _first_position(config: PreTrainedConfig) -> int:
    return int(config.pad_token_id) + 1 if config.model_type in _POSITIONS_FOLLOW_PADDING_ID else 0


def emit_encoder(g: Graph, config: PreTrainedConfig, prefix: str) -> str:
    """Adds the encoder whose parameters' names start with prefix, and gives its last hidden state."""
    ids = g.input("input_ids")
    mask = g.op("Cast", g.input("attention_mask"), to=TensorProto.INT32)

    def add_and_normalise(x: str, skip: str, norm: str, *bias: str) -> str:
        weights = g.parameter(f"{norm}.weight"), g.parameter(f"{norm}.bias")
        epsilon = config.layer_norm_eps
        return g.op("SkipLayerNormalization", x, skip, *weights, *bias, domain=MICROSOFT, epsilon=epsilon)

    def close_block(x: str, skip: str, block: str) -> str:
        dense = f"{block}.dense"
        return add_and_normalise(g.product(x, dense), skip, f"{block}.LayerNorm", g.parameter(f"{dense}.bias"))

    tables = f"{prefix}.embeddings"
    first = g.constant([_first_position(config)], np.int64)
    end = g.op("Add", first, g.op("Shape", ids, start=1))
    positions = g.op("Slice", g.parameter(f"{tables}.position_embeddings.weight", compact=True), first, end)
    segments = g.op("Gather", g.parameter(f"{tables}.token_type_embeddings.weight"), g.input("token_type_ids"))
    words = g.look_up(f"{tables}.word_embeddings.weight", ids)
    x = add_and_normalise(words, g.op("Add", segments, positions), f"{tables}.LayerNorm")
    if getattr(config, "embedding_size", config.hidden_size) != config.hidden_size:
        x = g.linear(x, f"{prefix}.embeddings_project")

    for index in range(config.num_hidden_layers):
        layer = f"{prefix}.encoder.layer.{index}"
        projections = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        attended = g.op(
            "MultiHeadAttention",
            *(g.product(x, projection) for projection in projections),
            g.op("Concat", *(g.parameter(f"{projection}.bias") for projection in projections), axis=0),
            mask,
            domain=MICROSOFT,
            num_heads=config.num_attention_heads,
        )
        x = close_block(attended, x, f"{layer}.attention.output")
        widen = f"{layer}.intermediate.dense"
        wide = g.op("BiasGelu", g.product(x, widen), g.parameter(f"{widen}.bias"), domain=MICROSOFT)
        x = close_block(wide, x, f"{layer}.output")
    return x
