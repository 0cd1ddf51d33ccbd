"""The small part of a bundle that is its own, from which the bundle can be built again with no training.

An adapter holds a member's tuned parameters. Matrices of the encoder are 7-bit integers with scales, and those that
the pretrained encoder has too are stored as their difference from it, which compresses well.
"""

import json
import lzma
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import load, save
from torch import Tensor

from .bundle import CARD, MANIFEST, Parts, carry_calibration
from .errors import TrainerError
from .graph import WEIGHT_LIMIT, quantise_rows
from .recipe import Recipe, stored_recipe

# Not named as a manifest, or the folder would pass for a bundle.
_CALIBRATION = "calibration.json"
_ANY = {"precision": None}
_SCALE = "/scale"

Adapter = dict[str, Tensor]


def pretrained_matrices(member: Parts) -> dict[str, Tensor]:
    """Copies those that training will change, so it is called first."""
    tuned = {} if member.spec.width else member.network.tuned()  # a new network starts at random
    return {name: tuned[name].clone() for name in tuned if _is_layer(name, tuned[name]) and "lora_" not in name}


def make_adapter(member: Parts, pretrained: Mapping[str, Tensor]) -> Adapter:
    """Also rounds the member to the adapter, so that the weights that get measured are the stored ones."""
    adapter: Adapter = {}
    for name, value in member.network.tuned().items():
        if not (_is_layer(name, value) or name.endswith(".dense.weight")):
            adapter[name] = value.half() if member.spec.lora else value.clone()
            continue
        # A scale for each of a low-rank factor's short rows would take as much room as the row.
        rows = value.reshape(1, -1) if "lora_" in name else value
        integers, scales = map(torch.from_numpy, quantise_rows(rows.numpy(), WEIGHT_LIMIT))
        adapter[name + _SCALE] = scales[:, None].contiguous()
        adapter[name] = integers.view(value.shape) - _in_steps(pretrained.get(name), adapter[name + _SCALE])
    _apply(adapter, member, pretrained)
    return adapter


def _is_layer(name: str, value: Tensor) -> bool:
    return name.startswith("encoder.") and value.dim() == 2 and "embeddings." not in name


def _in_steps(matrix: Tensor | None, scales: Tensor) -> Tensor | int:
    return 0 if matrix is None else (matrix / scales.float()).round().clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT).to(torch.int8)


def _apply(adapter: Adapter, member: Parts, pretrained: Mapping[str, Tensor]) -> None:
    values = dict(adapter)
    for name, value in adapter.items():
        if (scales := adapter.get(name + _SCALE)) is not None:
            values[name] = (value + _in_steps(pretrained.get(name), scales)) * scales.float()
    member.network.load_tuned(values)


def save_adapters(folder: Path, adapters: Mapping[int, Adapter], bundle: Path) -> None:
    """Takes the adapters by their members' numbers."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, adapter in adapters.items():
        plain, compressed = _paths(folder, number)
        compressed.write_bytes(lzma.compress(save(adapter)))
        plain.unlink(missing_ok=True)
    shutil.copyfile(bundle / MANIFEST, folder / _CALIBRATION)
    shutil.copyfile(bundle / CARD, folder / CARD)


def load_adapters(folder: Path, recipe: Recipe, members: Sequence[Parts]) -> None:
    trained_by = stored_recipe(json.loads((folder / _CALIBRATION).read_bytes()))
    if trained_by.stored() | _ANY != recipe.stored() | _ANY:
        raise TrainerError(f"the adapters in {folder} were trained by another recipe")
    for number, member in enumerate(members, start=1):
        if member.spec.is_tuned():
            plain, compressed = _paths(folder, number)
            content = plain.read_bytes() if plain.exists() else lzma.decompress(compressed.read_bytes())
            _apply(load(content), member, pretrained_matrices(member))


def restore_calibration(folder: Path, bundle: Path) -> None:
    """Gives a rebuilt bundle the thresholds and figures of the one that was trained."""
    trained, rebuilt = (json.loads(path.read_bytes()) for path in (folder / _CALIBRATION, bundle / MANIFEST))
    for before, now in zip(trained["members"], rebuilt["members"], strict=True):
        # This file is named by its content. The graph's own bytes can differ with the processor that merged it.
        alike = (before["precision"] == "float32") == (now["precision"] == "float32")
        if alike and before["embeddings"] != now["embeddings"]:
            raise TrainerError(f"{now['encoder']} is not the model that the adapters in {folder} were trained on")
    carry_calibration(folder / _CALIBRATION, bundle)


def _paths(folder: Path, number: int) -> tuple[Path, Path]:
    """An adapter may be stored plain or compressed."""
    return folder / f"member-{number}.safetensors", folder / f"member-{number}.safetensors.xz"
