"""Calls to the `suasion` program, which owns normalising, tokenising, metrics and thresholds."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from .errors import TrainerError
from .rows import Row


@dataclass(frozen=True)
class Service:
    program: str

    @classmethod
    def find(cls, program: str | None) -> Self:
        """Takes the given program, or else the checkout's own, or else the one on PATH."""
        built = Path(__file__).parents[2] / "bin" / "suasion"
        found = shutil.which(program) if program else shutil.which(built) or shutil.which("suasion")
        if found is None:
            raise TrainerError(f"cannot find {program or 'suasion'}: run `make build`, or give its path with --suasion")
        return cls(str(found))

    def encode(self, bundle: Path, examples: Path) -> list[Row]:
        return [Row.from_json(row) for row in self._run("encode", bundle, examples)]

    def calibrate(self, bundle: Path, examples: Path) -> list[dict[str, Any]]:
        return self._run("calibrate", "--models", bundle, "--tasks=", examples)

    def _run(self, *arguments: str | Path) -> list[dict[str, Any]]:
        done = subprocess.run([self.program, *arguments], capture_output=True, check=False)
        if done.returncode != 0:
            raise TrainerError(done.stderr.decode(errors="replace").strip() or f"{self.program} was killed")
        return [json.loads(line) for line in done.stdout.splitlines()]
