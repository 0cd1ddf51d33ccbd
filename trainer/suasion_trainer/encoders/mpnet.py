"""MPNet: RoBERTa's layers, with one table of relative positions added to all their attention scores."""

import torch
from transformers import PreTrainedConfig
from transformers.models.mpnet.modeling_mpnet import MPNetEncoder

from ..graph import Graph
from .base import add_and_normalise, by_bucket, feed_forward, project_and_normalise, self_attend
from .bert import Roberta
from .packing import padded, per_token

_REACH = 128  # MPNet's own, which its configuration does not state


class MPNet(Roberta):
    def emit(self, g: Graph, config: PreTrainedConfig, prefix: str) -> str:
        g.input("token_type_ids")  # unused, but the service feeds every graph alike
        tables = f"{prefix}.embeddings"
        words = g.look_up(f"{tables}.word_embeddings.weight", per_token(g, "input_ids"))
        x = add_and_normalise(g, config, f"{tables}.LayerNorm", words, self.positions(g, config, tables))
        buckets = MPNetEncoder.relative_position_bucket(-torch.arange(-_REACH, _REACH + 1))
        added = by_bucket(g, f"{prefix}.encoder.relative_attention_bias.weight", buckets)

        for index in range(config.num_hidden_layers):
            layer = f"{prefix}.encoder.layer.{index}"
            *qkv, out = (f"{layer}.attention.attn.{name}" for name in "qkvo")
            attended = self_attend(g, config, x, qkv, added)
            x = project_and_normalise(g, config, out, f"{layer}.attention.LayerNorm", attended, x)
            x = feed_forward(g, config, layer, x)
        return padded(g, x)
