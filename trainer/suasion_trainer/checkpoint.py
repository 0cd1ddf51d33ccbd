"""Training state in one safetensors file."""

from dataclasses import dataclass
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.optim import Optimizer

from .errors import TrainerError
from .network import Network

_OPTIMIZER, _AVERAGE = "optimizer/", "average/"


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    fingerprint: str
    """Identifies the settings and the data. A checkpoint of others is refused."""

    def save(self, step: int, network: Network, optimizer: Optimizer, average: dict[str, Tensor]) -> None:
        tensors = network.tuned() | {_AVERAGE + name: value for name, value in average.items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{_OPTIMIZER}{index}/{key}": value for key, value in state.items()}
        partial = self.path.with_suffix(".partial")
        save_file(tensors, partial, {"step": str(step), "fingerprint": self.fingerprint})
        partial.replace(self.path)

    def restore(self, network: Network, optimizer: Optimizer, average: dict[str, Tensor]) -> int:
        """Gives the number of steps already done: 0 when there is no checkpoint."""
        if not self.path.exists():
            return 0
        with safe_open(self.path, "pt") as file:
            metadata = file.metadata()
        if metadata["fingerprint"] != self.fingerprint:
            raise TrainerError(f"{self.path} is from another recipe or other data: give --restart, or another --work")
        tensors = load_file(self.path)
        saved = optimizer.state_dict()
        for name in [name for name in tensors if name.startswith(_OPTIMIZER)]:
            index, key = name.removeprefix(_OPTIMIZER).split("/")
            saved["state"].setdefault(int(index), {})[key] = tensors.pop(name)
        optimizer.load_state_dict(saved)
        network.load_tuned(tensors)
        for name, value in network.tuned().items():
            if _AVERAGE + name in tensors:
                average[name] = tensors[_AVERAGE + name].to(value.device)
        return int(metadata["step"])
