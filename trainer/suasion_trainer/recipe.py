"""The recipe file: all that decides what a bundle becomes. docs/recipes.md describes each key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from .errors import TrainerError

TaskName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]*$")]
"""The `suasion` program checks the rest, before training starts."""
Kind = Literal["multi-label", "spans", "ordinal"]
Subject = Literal["text", "long-text", "fillers"]
Precision = Literal["int8", "float16", "float32"]
Method = Literal[
    "synonym",
    "insert",
    "swap",
    "delete",
    "recase",
    "disguise",
    "hashtag",
    "bury",
    "join",
    "splice",
    "translate",
    "refill",
]
Share = Annotated[float, Field(ge=0, lt=1)]
Target = Annotated[float, Field(gt=0, lt=1)]
ENSEMBLE = "ensemble"
"""As the teacher of a member that only screens: the recipe's other members."""
HEAD_WIDTH = 64
"""Of an attention head, in a network that a member's `width` makes."""


class Spec(NamedTuple):
    """What a task is. Its head, its examples and its messages follow from that."""

    kind: Kind
    applies_to: Subject = "text"
    locates: str | None = None


STANDARD_TASKS = {
    "techniques": Spec("multi-label"),
    "spans": Spec("spans", locates="techniques"),
    "discourse": Spec("spans", "long-text"),
    "plausibility": Spec("ordinal", "fillers"),
}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Task(Section):
    labels: Annotated[list[str], Field(min_length=1)]
    kind: Kind | None = None
    applies_to: Subject | None = None
    locates: TaskName | None = None
    loss_weight: PositiveFloat = 1.0
    length_penalty: Annotated[float, Field(exclude=True)] = 0.0
    """Has no effect. Stored recipes and bundles may hold it."""
    max_iou: Share = 0.5
    fusion_iou: Share = 0.0
    snap_ends: bool = False
    grader: Literal["ordinal", "classifier", "regressor", "label_words"] = "ordinal"

    def stated_spec(self) -> dict[str, Any]:
        """The parts of its spec that the recipe gives, which are those that the manifest keeps."""
        return self.model_dump(include=set(Spec._fields), exclude_none=True)

    def spec(self, name: str) -> Spec:
        """A standard task's name implies its spec."""
        if name in STANDARD_TASKS:
            return STANDARD_TASKS[name]._replace(**self.stated_spec())
        if self.kind is None:
            raise ValueError(f"{name} is none of {', '.join(STANDARD_TASKS)}, so it needs a kind")
        return Spec(**self.stated_spec())


def multi_label_tasks(tasks: Mapping[str, Task]) -> dict[str, Task]:
    return {name: task for name, task in tasks.items() if task.spec(name).kind == "multi-label"}


class Augment(Section):
    copies: PositiveInt
    methods: Annotated[tuple[Method, ...], Field(min_length=1)] = ("synonym", "insert", "swap", "delete", "recase")
    rate: Share = 0.1
    translators: tuple[str, ...] = ("Helsinki-NLP/opus-mt-en-de", "Helsinki-NLP/opus-mt-de-en")


class Source(Section):
    file: str
    share: PositiveFloat = 1.0
    hold_out: tuple[PositiveInt, PositiveInt] | None = None
    augment: Augment | None = None
    teacher: str | None = None
    labels: bool = True

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.hold_out and (self.hold_out[0] > self.hold_out[1] or self.hold_out[1] < 2):
            raise ValueError("hold_out is a fold and the number of folds, such as [2, 5]")
        if self.augment and "refill" in self.augment.methods and (len(self.augment.methods) > 1 or not self.teacher):
            raise ValueError("refill needs a teacher to grade its fillers, and goes with no other method")
        if self.teacher and not self.labels:
            raise ValueError("labels: false would discard the teacher's answers")
        if (
            self.augment
            and self.labels
            and not self.teacher
            and (new := {"join", "splice"} & set(self.augment.methods))
        ):
            raise ValueError(f"{min(new)} makes new texts, so it needs a teacher to label them")
        return self


class Imitate(Section):
    teacher: str
    state_weight: Annotated[float, Field(ge=0)] = 2.0


class Stage(Section):
    data: Annotated[list[Source], Field(min_length=1)]
    epochs: PositiveInt
    learning_rate: PositiveFloat
    head_rate_factor: PositiveFloat = 10
    batch_tokens: PositiveInt = 1024
    slices: PositiveInt = 1
    cycle: Literal["stage", "epoch"] = "stage"
    average_from: PositiveInt | None = None
    mask_tokens: bool = False
    fixed_scales: bool = False
    imitate: Imitate | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.average_from or 0) > self.epochs:
            raise ValueError("average_from is past the last epoch")
        if not self.imitate and not all(source.labels for source in self.data):
            raise ValueError("labels: false leaves nothing to learn, unless the stage has imitate")
        return self


class Member(Section):
    encoder: str
    encoder_member: PositiveInt = 1
    embeddings: str | None = None
    layers: PositiveInt | None = None
    width: Annotated[int, Field(gt=0, multiple_of=HEAD_WIDTH)] | None = None
    lora: PositiveInt | None = None
    dropout: Share | None = None
    continues: PositiveInt | None = None
    window: PositiveInt = 128
    overlap: Annotated[int, Field(ge=0)] = 32
    weight: Annotated[float, Field(ge=0)] = 1.0
    tier: PositiveInt | None = None
    stages: list[Stage] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.weight or self.tier):
            raise ValueError("weight can be 0 only for a screen, which has a tier")
        if self.width and (self.lora or not self.layers or not self.stages):
            raise ValueError("width makes a new network, so it needs layers and stages, and takes no lora")
        if self.embeddings and (self.width or not self.stages):
            raise ValueError("embeddings needs stages, which adapt the encoder to them, and goes with no width")
        return self

    @classmethod
    def stored_in(cls, bundle: Path, number: int, entry: Mapping[str, Any]) -> Self:
        """A manifest's member, which a user may have weighted since the recipe ran."""
        shape = {key: entry[key] for key in ("window", "overlap", "weight", "tier") if key in entry}
        return cls(encoder=str(bundle), encoder_member=number, **shape)

    def taught_by(self, ensemble: Path) -> Self:
        """Gives a copy of a screen in which that bundle stands for the teacher `ENSEMBLE`."""

        def located(item: Source | Imitate) -> Section:
            return item.model_copy(update={"teacher": str(ensemble)}) if item.teacher == ENSEMBLE else item

        def taught(stage: Stage) -> Stage:
            imitate = stage.imitate and located(stage.imitate)
            return stage.model_copy(update={"data": list(map(located, stage.data)), "imitate": imitate})

        return self.model_copy(update={"stages": [taught(stage) for stage in self.stages]})

    def imitations(self) -> list[Imitate]:
        return list(dict.fromkeys(stage.imitate for stage in self.stages if stage.imitate))

    def teachers(self) -> list[str]:
        items: list[Source | Imitate] = [*sources(self), *self.imitations()]
        return list(dict.fromkeys(item.teacher for item in items if item.teacher))

    def is_tuned(self) -> bool:
        return bool(self.stages or self.continues or self.lora)

    def network(self) -> dict[str, Any]:
        """The settings that decide which parameters it has."""
        return self.model_dump(include={"encoder", "encoder_member", "embeddings", "layers", "width", "lora"})


class Recipe(Section):
    name: str
    seed: int = 1
    group_words: Annotated[int, Field(ge=0)] = 0
    tasks: Annotated[dict[TaskName, Task], Field(min_length=1)]
    members: Annotated[list[Member], Field(min_length=1)]
    validation: str
    false_alarms: Target | None = None
    screen_recall: Target | None = None
    techniques_bundle: str | None = None
    precision: Precision = "int8"
    share_files: bool = False
    research_only: bool = False
    terms: str = ""
    credits: list[str] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        specs = {name: task.spec(name) for name, task in self.tasks.items()}
        for name, spec in specs.items():
            if spec.kind == "ordinal" and len(self.tasks[name].labels) < 2:
                raise ValueError(f"{name} needs two or more labels, from the lowest up")
        if any(spec.locates and spec.locates not in specs for spec in specs.values()) != bool(self.techniques_bundle):
            raise ValueError("techniques_bundle must be given for spans without the task they locate, and only then")
        for index, member in enumerate(self.members):
            if any(source.file == self.validation for source in sources(member)):
                raise ValueError(f"{self.validation} is both trained on and the validation file")
            if not (multi_label_tasks(self.tasks) or all(source.labels for source in sources(member))):
                raise ValueError("labels: false needs a multi-label task")
            if (k := member.continues) and (k > index or self.members[k - 1].network() != member.network()):
                raise ValueError(
                    f"member {index + 1} must continue an earlier one of the same encoder, layers and lora"
                )
        self._check_tiers(specs)
        return self

    def _check_tiers(self, specs: Mapping[str, Spec]) -> None:
        tiers = sorted(member.tier for member in self.members if member.tier)
        if tiers != list(range(1, len(tiers) + 1)):
            raise ValueError("the members' tiers must count from 1, with one member in each")
        if self.screen_recall and not tiers:
            raise ValueError("screen_recall needs a member with a tier")
        if self.false_alarms and not multi_label_tasks(self.tasks):
            raise ValueError("false_alarms needs a multi-label task")
        if not self.members[0].weight:
            raise ValueError("the first member must be in the ensemble, so it needs a positive weight")
        for name, spec in specs.items():
            if tiers and spec.kind != "multi-label" and spec.locates not in specs:
                raise ValueError(f"a screen would hide texts from {name}, which needs a bundle of its own")

    def without_targets(self) -> Self:
        """For a bundle that is not calibrated on `validation`."""
        return self.model_copy(update={"false_alarms": None, "screen_recall": None})

    def stored(self) -> dict[str, Any]:
        """What a manifest keeps of it."""
        return self.model_dump(mode="json", exclude={"research_only", "terms", "credits"}, exclude_defaults=True)


class Tuning(Section):
    """A recipe that refines a bundle by corrections, as `suasion import labels --tune` writes it."""

    name: str
    tune: str
    task: TaskName = "techniques"
    corrections: str
    validation: str
    posts: str
    most_posts: PositiveInt = 1500
    epochs: PositiveInt | None = None
    learning_rate: PositiveFloat = 0.001
    seed: int = 1


def stored_recipe(manifest: dict[str, Any]) -> Recipe:
    """The recipe that a bundle was made by."""
    terms = {"terms": manifest.get("terms", ""), "credits": manifest.get("credits", [])}
    # Format 1 has no such field, and says it only in words.
    said = manifest["format"] == 1 and "research and evaluation only" in terms["terms"]
    return Recipe.model_validate(manifest["recipe"] | terms | {"research_only": manifest.get("research_only", said)})


def sources(member: Member) -> list[Source]:
    return [source for stage in member.stages for source in stage.data]


def read_recipe(path: Path) -> Recipe | Tuning:
    try:
        content = yaml.safe_load(path.read_bytes())
        return (Tuning if isinstance(content, dict) and "tune" in content else Recipe).model_validate(content)
    except yaml.YAMLError as error:
        raise TrainerError(f"{path} is not YAML: {error}") from error
    except ValidationError as error:
        faults = (f"{path}: {'.'.join(map(str, fault['loc'])) or 'recipe'}: {fault['msg']}" for fault in error.errors())
        raise TrainerError("\n".join(faults)) from error
