"""Finds the channels whose size would leave all others few of int8's steps.

RoBERTa has two that are fifty times the rest, whatever the text. As in SmoothQuant (Xiao and others), such a
channel is divided by a factor and its weights are multiplied by it.
"""

from functools import partial

import torch
from torch import Tensor, nn

from .batches import Batch, TokenSequence

_SEQUENCES, _WIDTH = 16, 16
_WORTH_SMOOTHING = 16  # times the usual channel; it costs a pass over the activations


@torch.no_grad()
def smoothing_factors(network: nn.Module, vocabulary: int) -> dict[str, Tensor]:
    """Gives a power of two for each input of the linear layers that need it. Random tokens are enough to tell."""
    sizes: dict[str, Tensor] = {}

    def measure(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        sizes.setdefault(name, inputs[0].flatten(0, -2).square().mean(0).sqrt())

    layers = [(name, layer) for name, layer in network.named_modules() if isinstance(layer, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(partial(measure, name)) for name, layer in layers]
    sequences = torch.randint(vocabulary, (_SEQUENCES, _WIDTH), generator=torch.Generator().manual_seed(0))
    rest = {"token_type_ids": [0] * _WIDTH, "focus": (0, _WIDTH), "targets": {}, "line": 0}
    network(Batch([TokenSequence.from_json(rest | {"input_ids": ids}) for ids in sequences.tolist()]))
    for hook in hooks:
        hook.remove()

    ratios = {name: size / size.median() for name, size in sizes.items() if size.median() > 0}
    return {
        name: (ratio.clamp(min=1).log2() / 2).round().exp2()
        for name, ratio in ratios.items()
        if ratio.max() >= _WORTH_SMOOTHING
    }
