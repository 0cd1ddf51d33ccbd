"""ModernBERT: rotary positions, sliding windows between global layers, pre-norm and a gated GELU."""

import numpy as np
from onnx import TensorProto
from torch import Tensor, nn
from transformers import ModernBertConfig, PreTrainedConfig
from transformers.models.modernbert.modeling_modernbert import ModernBertRotaryEmbedding

from ..batches import Batch
from ..graph import MICROSOFT, Graph
from .base import Family, attend, require, require_window, sliding_window
from .packing import attend_packed, padded, per_token, position_rows

# ModernBERT-base's residual stream reaches 31,000, and float16 ends at 65,504. So a float16 graph divides the stream
# by this, which the layer norms undo.
_HEADROOM = 16


class ModernBert(Family):
    """The graph masks a full attention matrix in the sliding-window layers too."""

    def check(self, config: PreTrainedConfig, window: int) -> None:
        require(config.hidden_activation == "gelu", config, "uses GELU")
        require(not (config.norm_bias or config.attention_bias or config.mlp_bias), config, "has no biases")
        unscaled = all(config.rope_parameters[kind]["rope_type"] == "default" for kind in config.layer_types)
        require(unscaled, config, "has unscaled rotary positions")
        require_window(window, config.max_position_embeddings)

    def adapt(self, config: PreTrainedConfig) -> None:
        config.attention_dropout = 0.0
        config.layer_types = config.layer_types[: config.num_hidden_layers]

    def set_dropout(self, config: PreTrainedConfig, rate: float) -> None:
        config.embedding_dropout = config.mlp_dropout = rate

    def rounds_input(self, layer: str) -> bool:
        # One channel of the gated GELU can be 50,000 times the token's median, and which one changes with the token.
        return not layer.endswith(".mlp.Wo")

    def run(self, encoder: nn.Module, batch: Batch) -> Tensor:
        hidden: Tensor = encoder(input_ids=batch.input_ids, attention_mask=batch.attention_mask).last_hidden_state
        return hidden

    def emit(self, g: Graph, config: PreTrainedConfig, prefix: str) -> str:
        g.input("token_type_ids")  # unused, but the service feeds every graph alike
        words = g.look_up(f"{prefix}.embeddings.tok_embeddings.weight", per_token(g, "input_ids"))
        normal = _normalise(g, config, f"{prefix}.embeddings.norm", words)  # the first layer has no norm of its own
        stream = _with_headroom(g, normal)

        layers = [f"{prefix}.layers.{index}" for index in range(config.num_hidden_layers)]
        next_norms = [*(f"{layer}.attn_norm" for layer in layers[1:]), f"{prefix}.final_norm"]
        for layer, kind, next_norm in zip(layers, config.layer_types, next_norms, strict=True):
            update = _attention(g, config, f"{layer}.attn", kind, normal)
            normal, stream = _add_and_normalise(g, config, f"{layer}.mlp_norm", update, stream)
            update = _feed_forward(g, f"{layer}.mlp", normal)
            normal, stream = _add_and_normalise(g, config, next_norm, update, stream)
        return padded(g, normal)


def _attention(g: Graph, config: PreTrainedConfig, block: str, kind: str, x: str) -> str:
    query, key, value = g.split(g.product(x, f"{block}.Wqkv"), 3)
    qkv = [_rotate(g, config, kind, query), _rotate(g, config, kind, key), value]
    added = sliding_window(g, config.sliding_window) if kind == "sliding_attention" else ""
    if not g.for_cuda:
        return g.product(attend(g, qkv, config.num_attention_heads, added=added), f"{block}.Wo")
    attended = attend_packed(g, config, qkv, added, (config.hidden_size / config.num_attention_heads) ** -0.5)
    return g.op("MatMul", attended, _with_headroom(g, g.weight(f"{block}.Wo")))


def _rotate(g: Graph, config: PreTrainedConfig, kind: str, x: str) -> str:
    assert isinstance(config, ModernBertConfig)
    frequencies, _ = ModernBertRotaryEmbedding.compute_default_rope_parameters(config, kind)
    # ONNX Runtime works these tables out once, when it loads the graph. The angles need float32.
    places = g.op("Range", *(g.constant(each, np.float32) for each in (0, config.max_position_embeddings, 1)))
    angles = g.op("Mul", g.op("Unsqueeze", places, g.axes(1)), g.constant(frequencies.numpy(), np.float32))
    tables = [g.to_float(g.op(function, angles)) for function in ("Cos", "Sin")]
    if not g.for_cuda:  # a single position stands for that of each row's first token
        return g.op("RotaryEmbedding", x, g.axes(0), *tables, domain=MICROSOFT)

    positions = g.op("Cast", position_rows(g, range(config.max_position_embeddings)), to=TensorProto.INT64)
    one_row = (g.op("Unsqueeze", each, g.axes(0)) for each in (x, positions))
    rotated = g.op("RotaryEmbedding", *one_row, *tables, domain=MICROSOFT, is_packed_batching=1)
    return g.op("Squeeze", rotated, g.axes(0))


def _feed_forward(g: Graph, block: str, x: str) -> str:
    activated, gate = g.split(g.product(x, f"{block}.Wi"), 2)
    wide = g.op("Mul", g.op("Gelu", activated, domain=MICROSOFT), gate)
    return g.op("MatMul", wide, _with_headroom(g, g.weight(f"{block}.Wo")))


def _with_headroom(g: Graph, x: str) -> str:
    return g.op("Mul", x, g.constant(1 / _HEADROOM)) if g.for_cuda else x


def _normalise(g: Graph, config: PreTrainedConfig, norm: str, x: str) -> str:
    return g.op("LayerNormalization", x, g.parameter(f"{norm}.weight"), epsilon=config.norm_eps)


def _add_and_normalise(g: Graph, config: PreTrainedConfig, norm: str, update: str, stream: str) -> tuple[str, str]:
    """Gives the sum normalised, and the sum."""
    if not g.for_cuda:
        total = g.op("Add", update, stream)
        return _normalise(g, config, norm, total), total
    operands, epsilon = (update, stream, g.parameter(f"{norm}.weight")), config.norm_eps / _HEADROOM**2
    normal, _, _, total = g.results(4, "SkipLayerNormalization", *operands, domain=MICROSOFT, epsilon=epsilon)
    return normal, total
