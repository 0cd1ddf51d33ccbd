"""An encoder with a head for each task."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from torch import Tensor, nn
from transformers import PreTrainedModel

from .batches import Batch
from .encoders import family_of
from .graph import Graph
from .heads import Head, new_head
from .outliers import smoothing_factors
from .ranges import Ranges, rounding_inputs
from .recipe import STANDARD_TASKS, Precision, Task, TaskName

_RANGES = "ranges/"


def module_name(task: str) -> str:
    """Starts the names of a head's parameters. The prefix keeps a user's task from clashing with an attribute."""
    return task if task in STANDARD_TASKS else f"task_{task}"


class Outputs(NamedTuple):
    states: Tensor
    """The encoder's last hidden states."""
    logits: dict[str, Tensor]
    """By task."""


class Network(nn.Module):
    def __init__(self, encoder: PreTrainedModel, tasks: Mapping[TaskName, Task]) -> None:
        super().__init__()
        self.encoder: nn.Module = encoder
        self.config, self.family = encoder.config, family_of(encoder.config)
        # Frozen, the table is the same in every bundle tuned from this encoder, and they can share its file.
        encoder.get_input_embeddings().requires_grad_(False)
        self.heads: dict[str, Head] = {name: new_head(self.config.hidden_size, name, t) for name, t in tasks.items()}
        for name, head in self.heads.items():
            self.add_module(module_name(name), head)
        # Weights that were read back keep their factors, so that exporting them again rounds nothing.
        self.smoothing: dict[str, Tensor] | None = None
        self.ranges: Ranges = {}
        # By the names that they have in a graph, which LoRA changes.
        self.linear_layers = {k: m for k, m in encoder.named_modules(prefix="encoder") if isinstance(m, nn.Linear)}

    def add_lora(self, rank: int) -> None:
        """Freezes the encoder, and gives each of its linear layers a low-rank update to learn."""
        assert isinstance(self.encoder, PreTrainedModel)
        self.encoder = get_peft_model(
            self.encoder, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        )

    def tuned(self) -> dict[str, Tensor]:
        """The parameters and the ranges that training changes."""
        return self._trainable() | {_RANGES + layer: each for layer, each in self.ranges.items()}

    def load_tuned(self, values: Mapping[str, Tensor]) -> None:
        """Takes values with or without ranges."""
        for name, parameter in self._trainable().items():
            parameter.copy_(values[name])
        for name, layer in self.linear_layers.items():
            if _RANGES + name in values:
                self.ranges[name] = values[_RANGES + name].to(layer.weight.device, torch.float32, copy=True)

    def _trainable(self) -> dict[str, Tensor]:
        return {name: parameter.data for name, parameter in self.named_parameters() if parameter.requires_grad}

    def with_fixed_scales(self) -> AbstractContextManager[None]:
        """What runs inside sets the ranges, from which an int8 graph then takes its scales."""
        rounded = {name: layer for name, layer in self.linear_layers.items() if self.family.rounds_input(name)}
        return rounding_inputs(rounded, self.ranges)

    @contextmanager
    def frozen_in_bfloat16(self) -> Iterator[None]:
        """Casts frozen weights once, which autocast would do at every step, and then puts the exact ones back."""
        layers = [layer for layer in self.encoder.modules() if isinstance(layer, nn.Linear)]
        exact = [(layer.weight, layer.weight.data) for layer in layers if not layer.weight.requires_grad]
        for weight, value in exact:
            weight.data = value.bfloat16()
        try:
            yield
        finally:
            for weight, value in exact:
                weight.data = value

    def forward(self, batch: Batch, *, bfloat16: bool = False) -> Outputs:
        with torch.autocast(batch.input_ids.device.type, torch.bfloat16, enabled=bfloat16):
            hidden = self.family.run(self.encoder, batch)
        states = hidden.float()
        return Outputs(states, {name: head(states, batch) for name, head in self.heads.items()})

    def loss(self, outputs: Outputs, batch: Batch) -> Tensor:
        losses = []
        for name, logits in outputs.logits.items():
            labelled = [index for index, sequence in enumerate(batch.sequences) if name in sequence.targets]
            if labelled:
                head, targets = self.heads[name], [batch.sequences[index].targets[name] for index in labelled]
                losses.append(head.task.loss_weight * head.loss(logits[labelled], targets, batch.words[labelled]))
            else:
                losses.append(0 * logits.sum())  # other processes wait for a gradient of every head
        return torch.stack(losses).sum()

    def graph(self, precision: Precision) -> Graph:
        merged = self
        if isinstance(self.encoder, PeftModel):
            merged = copy.deepcopy(self)
            merged.encoder = merged.encoder.merge_and_unload()  # type: ignore[operator]
        smoothing = self.smoothing if precision == "int8" else {}
        if smoothing is None:
            measured = smoothing_factors(merged.eval(), self.config.vocab_size)
            smoothing = {layer: factors for layer, factors in measured.items() if self.family.rounds_input(layer)}
        g = Graph(merged.state_dict(), precision, smoothing, self.ranges)
        with g.in_own_floats() if self.family.fits_float16 else nullcontext():
            hidden = self.family.emit(g, self.config, "encoder")
        if g.for_cuda:
            hidden = g.to_float(hidden)
        for name, head in self.heads.items():
            g.output(name, *head.emit(g, hidden, module_name(name)))
        return g
