"""Encoders with absolute positions."""

import numpy as np
from transformers import PreTrainedConfig

from ..graph import Graph
from .base import (
    Family,
    add_and_normalise,
    finish_layer,
    require,
    require_activation,
    require_window,
    self_attend,
    sliding_window,
)
from .packing import padded, per_token, position_rows


class Bert(Family):
    def check(self, config: PreTrainedConfig, window: int) -> None:
        require_activation(config)
        require(getattr(config, "position_embedding_type", "absolute") == "absolute", config, "has absolute positions")
        require_window(window, config.max_position_embeddings - self.first_position(config))

    def first_position(self, config: PreTrainedConfig) -> int:
        return 0

    def added_to_scores(self, g: Graph, config: PreTrainedConfig, layer: int) -> str:
        return ""

    def positions(self, g: Graph, config: PreTrainedConfig, tables: str) -> str:
        name = f"{tables}.position_embeddings.weight"
        if g.for_cuda:
            rows = range(self.first_position(config), config.max_position_embeddings)
            return g.op("Gather", g.parameter(name), position_rows(g, rows))
        first = g.constant([self.first_position(config)], np.int64)
        end = g.op("Add", first, g.op("Shape", g.input("input_ids"), start=1))
        return g.op("Slice", g.parameter(name, compact=True), first, end)

    def emit(self, g: Graph, config: PreTrainedConfig, prefix: str) -> str:
        ids, tables = per_token(g, "input_ids"), f"{prefix}.embeddings"
        positions = self.positions(g, config, tables)
        kinds = g.parameter(f"{tables}.token_type_embeddings.weight")
        segments = g.op("Gather", kinds, per_token(g, "token_type_ids"))
        words = g.look_up(f"{tables}.word_embeddings.weight", ids)
        x = add_and_normalise(g, config, f"{tables}.LayerNorm", words, g.op("Add", segments, positions))
        if getattr(config, "embedding_size", config.hidden_size) != config.hidden_size:
            x = g.linear(x, f"{prefix}.embeddings_project")

        for index in range(config.num_hidden_layers):
            layer = f"{prefix}.encoder.layer.{index}"
            projections = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
            attended = self_attend(g, config, x, projections, self.added_to_scores(g, config, index))
            x = finish_layer(g, config, layer, attended, x)
        return padded(g, x)


class Roberta(Bert):
    def first_position(self, config: PreTrainedConfig) -> int:
        return int(config.pad_token_id) + 1


class BigBird(Bert):
    """Trained and served with full attention: its sparse form depends on the padded length of a sequence."""

    def check(self, config: PreTrainedConfig, window: int) -> None:
        super().check(config, window)
        require(config.use_bias and not config.rescale_embeddings, config, "has biases and unscaled embeddings")

    def adapt(self, config: PreTrainedConfig) -> None:
        super().adapt(config)
        config.attention_type = "original_full"


class Longformer(Roberta):
    """No token is global. The graph masks a full attention matrix, so its cost is not linear as in PyTorch."""

    def adapt(self, config: PreTrainedConfig) -> None:
        super().adapt(config)
        sizes, layers = config.attention_window, config.num_hidden_layers
        config.attention_window = [sizes] * layers if isinstance(sizes, int) else sizes[:layers]

    def added_to_scores(self, g: Graph, config: PreTrainedConfig, layer: int) -> str:
        return sliding_window(g, config.attention_window[layer] // 2)
