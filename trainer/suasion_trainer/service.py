"""Calls to the `suasion` program, which owns normalising, tokenising, metrics and thresholds."""

import json
import logging
import os
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from .batches import TokenSequence
from .bundle import bundles_in
from .errors import TrainerError

log = logging.getLogger(__name__)

_MACHINE_SETTINGS = ("SUASION_ONNXRUNTIME", "SUASION_WORKERS")


@dataclass(frozen=True)
class Service:
    program: str
    has_gpu: bool = False

    @classmethod
    def find(cls, program: str | None, *, has_gpu: bool = False) -> Self:
        """Takes the given program, or else the checkout's own, or else the one on PATH."""
        built = Path(__file__).parents[2] / "bin" / "suasion"
        found = shutil.which(program) if program else shutil.which(built) or shutil.which("suasion")
        if found is None:
            raise TrainerError(f"cannot find {program or 'suasion'}: run `make build`, or give its path with --suasion")
        return cls(str(found), has_gpu)

    def encode(self, bundle: Path, examples: Path) -> list[TokenSequence]:
        return [TokenSequence.from_json(sequence) for sequence in self._run("encode", bundle, examples)]

    def examples(self, examples: Path) -> list[dict[str, Any]]:
        """Reads a user's file, in any form that the program takes, and names its bad lines. It needs no labels."""
        return self._run("encode", "--plain", examples)

    def calibrate(self, models: Path, tasks: Iterable[str], examples: Path, *flags: str) -> list[dict[str, Any]]:
        return self._run("calibrate", *self._model_flags(models, tasks), *flags, examples)

    def score(self, models: str, tasks: Iterable[str], records: Path, *, screen: bool = True) -> list[dict[str, Any]]:
        flags = ["--languages=any", "--discourse-min-words=1", f"--screen={screen}"]
        return self._run("score", *self._model_flags(Path(models), tasks), *flags, records)

    def _model_flags(self, models: Path, tasks: Iterable[str]) -> list[str | Path]:
        """Only float16 bundles can run on a GPU."""
        precisions = {member["precision"] for bundle in bundles_in(models) for member in bundle.members}
        device = "cuda" if self.has_gpu and precisions == {"float16"} else "cpu"
        return ["--models", models, "--tasks", ",".join(tasks), "--device", device]

    def _run(self, *arguments: str | Path) -> list[dict[str, Any]]:
        # A service's own environment variables, such as its preset, would change how examples are read.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("SUASION_") or k in _MACHINE_SETTINGS}
        done = subprocess.run([self.program, *arguments], capture_output=True, check=False, env=environment)
        if done.returncode != 0:
            raise TrainerError(done.stderr.decode(errors="replace").strip() or f"{self.program} was killed")
        if arguments[0] == "calibrate" and done.stderr:
            log.warning("%s", done.stderr.decode(errors="replace").strip())
        return [json.loads(line) for line in done.stdout.splitlines()]
