"""The starter as a user of transformers would hold it: an encoder, and the heads for techniques and spans."""

from pathlib import Path
from typing import Self

from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import BertConfig, BertModel

INPUTS, OUTPUTS = ["input_ids", "attention_mask", "token_type_ids"], ["techniques", "spans"]


class Network(nn.Module):
    def __init__(self, config: BertConfig, labels: int) -> None:
        super().__init__()
        self.encoder, width = BertModel(config, add_pooling_layer=False), config.hidden_size
        self.techniques = nn.ModuleDict({"whole": nn.Linear(width, labels), "token": nn.Linear(width, labels)})
        self.spans = nn.ModuleDict({"token": nn.Linear(width, 3 * labels)})

    @classmethod
    def load(cls, folder: Path, attention: str = "sdpa") -> Self:
        weights = load_file(folder / "model.safetensors")
        config = BertConfig.from_pretrained(folder, attn_implementation=attention)
        network = cls(config, len(weights["techniques.whole.bias"]))
        network.load_state_dict(weights)
        return network.eval().requires_grad_(False)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.encoder(input_ids, attention_mask, token_type_ids).last_hidden_state
        mask = attention_mask.unsqueeze(-1).float()
        whole = self.techniques["whole"]((hidden * mask).sum(1) / mask.sum(1))
        token = self.techniques["token"](hidden) - 1e4 * (1 - mask)
        return (whole + token.amax(1)).sigmoid(), self.spans["token"](hidden)
