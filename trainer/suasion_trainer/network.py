"""An encoder with a head for each task."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from .encoder_graph import emit_encoder
from .graph import Graph
from .heads import HEADS, Head
from .recipe import Precision, Task, TaskName
from .rows import Batch


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, tasks: Mapping[TaskName, Task]) -> None:
        super().__init__()
        self.encoder = encoder
        # Frozen, the table is the same in every bundle tuned from this encoder, and they can share its file.
        encoder.get_input_embeddings().requires_grad_(False)
        self.heads: dict[str, Head] = {name: HEADS[name](encoder.config.hidden_size, t) for name, t in tasks.items()}
        for name, head in self.heads.items():
            self.add_module(name, head)

    def forward(self, batch: Batch, *, bfloat16: bool = False) -> dict[str, Tensor]:
        """Gives each head's logits."""
        with torch.autocast(batch.input_ids.device.type, torch.bfloat16, enabled=bfloat16):
            hidden = self.encoder(
                input_ids=batch.input_ids, attention_mask=batch.attention_mask, token_type_ids=batch.token_type_ids
            ).last_hidden_state
        return {name: head(hidden.float(), batch) for name, head in self.heads.items()}

    def loss(self, batch: Batch, *, bfloat16: bool = False) -> Tensor:
        losses = []
        for name, logits in self(batch, bfloat16=bfloat16).items():
            labelled = [index for index, row in enumerate(batch.rows) if name in row.targets]
            if labelled:
                head, targets = self.heads[name], [batch.rows[index].targets[name] for index in labelled]
                losses.append(head.task.loss_weight * head.loss(logits[labelled], targets, batch.words[labelled]))
        return torch.stack(losses).sum()

    def graph(self, precision: Precision) -> Graph:
        g = Graph(self.state_dict(), precision)
        hidden = emit_encoder(g, self.encoder.config, "encoder")
        for name, head in self.heads.items():
            g.output(name, *head.emit(g, hidden, name))
        return g
