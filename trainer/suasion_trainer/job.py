"""One recipe in, one bundle out."""

import hashlib
import json
import logging
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from .bundle import MANIFEST, Parts, write_bundle
from .checkpoint import Checkpoint
from .errors import TrainerError
from .loop import Machine, plan_steps, train
from .origin import load_member
from .recipe import Recipe, sources
from .rows import Row
from .service import Service

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    data: Path
    out: Path
    work: Path
    service: Service
    machine: Machine
    restart: bool = False

    def run(self) -> list[dict[str, Any]]:
        """Gives the figures that calibration measured."""
        self.work.mkdir(parents=True, exist_ok=True)
        self.out.resolve().parent.mkdir(parents=True, exist_ok=True)
        members = []
        for seed, spec in enumerate(self.recipe.members, start=self.recipe.seed):
            torch.manual_seed(seed)
            members.append(load_member(spec, self.recipe.tasks))
        # Every file is read before any training, so that a bad line does not surface hours later.
        encoded = [self._encode(member) for member in members]

        for index, (member, files) in enumerate(zip(members, encoded, strict=True)):
            seed = self.recipe.seed + index
            checkpoint = Checkpoint(self.work / f"member-{index + 1}.safetensors", self._fingerprint(member, seed))
            if self.restart:
                checkpoint.path.unlink(missing_ok=True)
            if steps := plan_steps(member.spec.stages, files, seed):
                log.info("training member %d of %d from %s", index + 1, len(members), member.spec.encoder)
                train(member.network, steps, seed, checkpoint, self.machine)
        return self._publish(members)

    def _encode(self, member: Parts) -> dict[str, list[Row]]:
        names = dict.fromkeys([*(source.file for source in sources(member.spec)), self.recipe.validation])
        with tempfile.TemporaryDirectory(dir=self.work) as draft:
            write_bundle(Path(draft), self.recipe, [member], draft=True)
            files = {name: self.service.encode(Path(draft), self.data / name) for name in names}
        validation = files.pop(self.recipe.validation)
        for task in self.recipe.tasks:
            if not any(task in row.targets for row in validation):
                raise TrainerError(f"no example in {self.recipe.validation} is labelled for {task}")
            if not member.trained and not any(task in row.targets for rows in files.values() for row in rows):
                raise TrainerError(f"no stage of {member.spec.encoder} has an example labelled for {task}")
        return files

    def _fingerprint(self, member: Parts, seed: int) -> str:
        settings = [
            seed,
            self.recipe.group_words,
            member.spec.model_dump(exclude={"weight"}),
            {name: [task.labels, task.loss_weight] for name, task in self.recipe.tasks.items()},
        ]
        digest = hashlib.sha256(json.dumps(settings).encode())
        for source in sources(member.spec):
            digest.update((self.data / source.file).read_bytes())
        return digest.hexdigest()

    def _publish(self, members: list[Parts]) -> list[dict[str, Any]]:
        """Leaves an earlier bundle in place until the new one has loaded and been calibrated."""
        log.info("exporting and calibrating")
        out = self.out.resolve()
        staging = out.with_name(f".{out.name}.partial")  # a sibling, so that ../shared is the same folder
        shutil.rmtree(staging, ignore_errors=True)
        write_bundle(staging, self.recipe, members)
        reports = self.service.calibrate(staging, self.data / self.recipe.validation)
        out.mkdir(exist_ok=True)
        for file in sorted(staging.iterdir(), key=lambda file: file.name == MANIFEST):
            file.replace(out / file.name)
        staging.rmdir()
        log.info("wrote %s", self.out)
        return reports
