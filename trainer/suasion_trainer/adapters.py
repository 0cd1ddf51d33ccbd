"""The small part of a LoRA bundle that is its own, from which the bundle can be built again with no training."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from safetensors.torch import load_file, save_file

from .bundle import CARD, MANIFEST, Parts, carry_calibration
from .errors import TrainerError
from .recipe import Recipe

# Not named as a manifest, or the folder would pass for a bundle.
_CALIBRATION = "calibration.json"
_ANY = {"precision": None}


def check_adaptable(recipe: Recipe) -> None:
    for number, member in enumerate(recipe.members, start=1):
        if member.stages and not member.lora:
            raise TrainerError(f"member {number} is tuned without lora, so it has no adapter")


def round_for_storage(member: Parts) -> None:
    """Done before calibration, so that the measured weights are the stored ones."""
    for value in member.network.tuned().values():
        value.copy_(value.half())


def save_adapters(folder: Path, members: Sequence[Parts], bundle: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, member in enumerate(members, start=1):
        if member.spec.lora:
            save_file({name: value.half() for name, value in member.network.tuned().items()}, _path(folder, number))
    shutil.copyfile(bundle / MANIFEST, folder / _CALIBRATION)
    shutil.copyfile(bundle / CARD, folder / CARD)


def load_adapters(folder: Path, recipe: Recipe, members: Sequence[Parts]) -> None:
    if json.loads((folder / _CALIBRATION).read_bytes())["recipe"] | _ANY != recipe.stored() | _ANY:
        raise TrainerError(f"the adapters in {folder} were trained by another recipe")
    for number, member in enumerate(members, start=1):
        if member.spec.lora:
            member.network.load_tuned(load_file(_path(folder, number)))


def restore_calibration(folder: Path, bundle: Path) -> None:
    """Gives a rebuilt bundle the thresholds and figures of the one that was trained."""
    trained, rebuilt = (json.loads(path.read_bytes()) for path in (folder / _CALIBRATION, bundle / MANIFEST))
    for before, now in zip(trained["members"], rebuilt["members"], strict=True):
        # This file is named by its content. The graph's own bytes can differ with the processor that merged it.
        alike = (before["precision"] == "float32") == (now["precision"] == "float32")
        if alike and before["embeddings"] != now["embeddings"]:
            raise TrainerError(f"{now['encoder']} is not the model that the adapters in {folder} were trained on")
    carry_calibration(folder / _CALIBRATION, bundle)


def _path(folder: Path, number: int) -> Path:
    return folder / f"member-{number}.safetensors"
