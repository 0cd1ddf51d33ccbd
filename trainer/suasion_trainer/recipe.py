"""The recipe file: all that decides what a bundle becomes."""

from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from .errors import TrainerError

TaskName = Literal["techniques", "spans", "discourse", "plausibility"]
Precision = Literal["int8", "float32"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Task(Section):
    labels: Annotated[list[str], Field(min_length=1)]
    loss_weight: PositiveFloat = 1.0
    length_penalty: Annotated[float, Field(ge=0)] = 0.0
    max_iou: Annotated[float, Field(ge=0, lt=1)] = 0.5


class Source(Section):
    file: str
    share: PositiveFloat = 1.0
    """How much of the file an epoch sees: 0.25 is a fresh quarter of it, and 3 is all of it three times."""


class Stage(Section):
    data: Annotated[list[Source], Field(min_length=1)]
    epochs: PositiveInt
    learning_rate: PositiveFloat
    batch_tokens: PositiveInt = 1024


class Member(Section):
    encoder: str
    """A name on the Hugging Face hub, a folder in that format, or a bundle to tune further."""
    encoder_member: PositiveInt = 1
    """Which member to start from, when the encoder is a bundle."""
    layers: PositiveInt | None = None
    window: PositiveInt = 128
    overlap: Annotated[int, Field(ge=0)] = 32
    weight: PositiveFloat = 1.0
    stages: list[Stage] = []


class Recipe(Section):
    name: str
    seed: int = 1
    group_words: Annotated[int, Field(ge=0)] = 0
    tasks: Annotated[dict[TaskName, Task], Field(min_length=1)]
    members: Annotated[list[Member], Field(min_length=1)]
    validation: str
    precision: Precision = "int8"
    share_files: bool = False
    """Keeps tokenizers and embedding tables in `shared` beside the bundle, where its neighbours find them too."""
    terms: str = ""
    credits: list[str] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if "plausibility" in self.tasks and len(self.tasks["plausibility"].labels) < 2:
            raise ValueError("plausibility needs two or more labels, from the least plausible up")
        if any(source.file == self.validation for member in self.members for source in sources(member)):
            raise ValueError(f"{self.validation} is both trained on and the validation file")
        return self


def sources(member: Member) -> list[Source]:
    return [source for stage in member.stages for source in stage.data]


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise TrainerError(f"{path} is not YAML: {error}") from error
    except ValidationError as error:
        faults = (f"{path}: {'.'.join(map(str, fault['loc'])) or 'recipe'}: {fault['msg']}" for fault in error.errors())
        raise TrainerError("\n".join(faults)) from error
