"""One recipe in, one bundle out."""

import hashlib
import json
import logging
import shutil
import tempfile
from collections.abc import Callable, Container, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from . import adapters
from .batches import TokenSequence
from .bundle import (
    MANIFEST,
    Parts,
    StoredBundle,
    bundles_in,
    carry_calibration,
    move_bundle,
    without_screens,
    write_bundle,
)
from .checkpoint import Checkpoint
from .errors import TrainerError
from .imitation import Imitation, load_teacher
from .loop import Loss, Machine, train
from .origin import load_member
from .recipe import ENSEMBLE, Member, Recipe, Source, Stage, sources
from .schedule import plan_steps
from .service import Service
from .sources import Sources

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    data: Path
    out: Path
    work: Path
    service: Service
    machine: Machine

    def train(self, *, restart: bool = False, keep_adapters: Path | None = None) -> list[dict[str, Any]]:
        """Gives the figures that calibration measured."""
        members = self.load_members()
        kept = {number: member for number, member in members.items() if keep_adapters and member.spec.is_tuned()}
        pretrained = {number: adapters.pretrained_matrices(member) for number, member in kept.items()}
        self._check_screens([member for member in members.values() if not member.spec.weight])
        restarted = members if restart else ()
        self._train_members({number: member for number, member in members.items() if member.spec.weight}, restarted)
        self.train_screens(members, restarted)
        if not self.machine.accelerator.is_main_process:
            return []

        made = {number: adapters.make_adapter(member, pretrained[number]) for number, member in kept.items()}
        with self.publishing([self._with_teachers(member) for member in members.values()]) as bundle:
            reports = self._calibrate(bundle)
        if keep_adapters:
            adapters.save_adapters(keep_adapters, made, self.out)
        return reports

    def train_member(self, number: int, *, restart: bool = False) -> None:
        """Leaves a finished checkpoint for `train` to find. The members that it continues are trained first."""
        if not 1 <= number <= len(self.recipe.members):
            raise TrainerError(f"the recipe has no member {number}")
        if not self.recipe.members[number - 1].weight:
            raise TrainerError(f"member {number} is a screen, which learns from all the others: leave out --member")
        lineage = [number]
        while earlier := self.recipe.members[lineage[0] - 1].continues:
            lineage.insert(0, earlier)
        self._train_members(self.load_members(lineage), restarted=[number] if restart else ())

    def rebuild(self, folder: Path) -> None:
        """Builds the bundle from its adapters, with no data and no training."""
        members = list(self.load_members().values())
        adapters.load_adapters(folder, self.recipe, members)
        with self.publishing(members) as bundle:
            adapters.restore_calibration(folder, bundle)

    def export(self, source: Path) -> None:
        """Builds the bundle from the weights of one that the recipe made, with no data and no training."""
        with self.publishing(self.stored_members(source)) as bundle:
            carry_calibration(source / MANIFEST, bundle)

    def stored_members(self, source: Path, dropout: float | None = None) -> list[Parts]:
        entries = enumerate(StoredBundle(source).members, start=1)
        members = (Member.stored_in(source, *entry).model_copy(update={"dropout": dropout}) for entry in entries)
        return [load_member(member, self.recipe.tasks) for member in members]

    def load_members(self, numbers: Sequence[int] = ()) -> dict[int, Parts]:
        """Loads those members, or all."""
        members = {}
        for number in numbers or range(1, len(self.recipe.members) + 1):
            torch.manual_seed(self._seed(number))
            members[number] = load_member(self.recipe.members[number - 1], self.recipe.tasks)
        return members

    def train_screens(self, members: Mapping[int, Parts], restarted: Container[int]) -> None:
        """Those that only screen can learn the ensemble's scores before calibration, which then suits them too."""
        screens = {number: m for number, m in members.items() if not m.spec.weight and m.spec.stages}
        if not screens:
            return
        teacher, accelerator = self.work / "ensemble", self.machine.accelerator
        if accelerator.is_main_process:
            # Without the screens' settings, so that its answers are still at hand when those change.
            ensemble = [member for member in self.recipe.members if member.weight]
            alone = self.recipe.without_targets().model_copy(update={"share_files": False, "members": ensemble})
            write_bundle(teacher, alone, without_screens(members.values()))
        accelerator.wait_for_everyone()
        taught = {number: replace(m, spec=m.spec.taught_by(teacher)) for number, m in screens.items()}
        self._train_members(taught, restarted)

    def _check_screens(self, screens: Sequence[Parts]) -> None:
        """They are trained last, which is too late to hear of a bad line or a wrong teacher."""
        for file in {source.file for screen in screens for source in sources(screen.spec)}:
            self.service.examples(self.data / file)
        for screen in screens:
            for teacher in {each.teacher for each in screen.spec.imitations()} - {ENSEMBLE}:
                load_teacher(screen, teacher)

    def _seed(self, number: int) -> int:
        return self.recipe.seed + number - 1

    def _train_members(self, members: Mapping[int, Parts], restarted: Container[int]) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        accelerator = self.machine.accelerator
        data = Sources(self.data, self.work, self.service, self.recipe.tasks, self.recipe.seed, accelerator.device)
        # Every file is read before any training, so that a bad line does not surface hours later.
        losses = {number: self._losses(member) for number, member in members.items()}
        with accelerator.main_process_first():
            known: dict[Hashable, dict[Source, list[TokenSequence]]] = {}
            encoded = {number: self._encode(member, data, known) for number, member in members.items()}

        fingerprints: dict[int, str] = {}
        for number, member in members.items():
            seed, files, inherited = self._seed(number), encoded[number], ""
            if earlier := member.spec.continues:
                member.network.load_tuned(members[earlier].network.tuned())
                inherited = fingerprints[earlier]
            imitated = [StoredBundle(Path(each.teacher)).digest() for each in member.spec.imitations()]
            fingerprints[number] = self._fingerprint(member, [seed, inherited, *map(data.digest, files), *imitated])
            checkpoint = Checkpoint(self.work / f"member-{number}.safetensors", fingerprints[number])
            if number in restarted:
                checkpoint.path.unlink(missing_ok=True)
            if steps := plan_steps(member.spec.stages, files, seed):
                log.info("training member %d of %d from %s", number, len(self.recipe.members), member.spec.encoder)
                train(member, steps, seed, checkpoint, self.machine, losses.pop(number))

    def _losses(self, member: Parts) -> Callable[[Stage], Loss]:
        specs = member.spec.imitations()
        teachers = {name: load_teacher(member, name) for name in {spec.teacher for spec in specs}}
        imitations = {spec: Imitation(member.network, teachers[spec.teacher], spec.state_weight) for spec in specs}
        return lambda stage: imitations[stage.imitate].loss if stage.imitate else member.network.loss

    def _with_teachers(self, member: Parts) -> Parts:
        own = None if member.spec.weight else ENSEMBLE  # whose terms the bundle has already
        teachers = [Path(teacher) for teacher in member.spec.teachers() if teacher != own]
        bundles = [each for teacher in teachers for each in bundles_in(teacher) if each.serves_any(self.recipe.tasks)]
        return replace(member, learned_from=[*member.learned_from, *(bundle.recipe() for bundle in bundles)])

    def _encode(
        self, member: Parts, data: Sources, known: dict[Hashable, dict[Source, list[TokenSequence]]]
    ) -> dict[Source, list[TokenSequence]]:
        """Members with one tokenizer and window share their sequences, which are kept in known."""
        sequences = known.setdefault((member.tokenizer, member.spec.window, member.spec.overlap), {})
        wanted = {source: source.model_copy(update={"share": 1.0}) for source in sources(member.spec)}
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            draft = Path(folder)
            write_bundle(draft, self.recipe, [member], draft=True)
            validation = self.service.encode(draft, self.data / self.recipe.validation) if member.spec.weight else []
            sequences |= {
                whole: data.sequences(whole, draft)
                for whole in dict.fromkeys(wanted.values())
                if whole not in sequences
            }
        files = {source: sequences[whole] for source, whole in wanted.items()}
        trained = member.trained or member.spec.continues or member.spec.imitations()
        for task in member.network.heads:
            if member.spec.weight and not any(task in sequence.targets for sequence in validation):
                raise TrainerError(f"no example in {self.recipe.validation} is labelled for {task}")
            if not trained and not any(task in sequence.targets for each in files.values() for sequence in each):
                raise TrainerError(f"no stage of {member.spec.encoder} has an example labelled for {task}")
        if any(stage.mask_tokens for stage in member.spec.stages) and member.mask_token is None:
            raise TrainerError(f"mask_tokens is set, and {member.spec.encoder} has no mask token")
        if (bundle := self.recipe.techniques_bundle) and not (Path(bundle) / MANIFEST).is_file():
            raise TrainerError(f"techniques_bundle: there is no bundle in {bundle}; build it first")
        return files

    def _fingerprint(self, member: Parts, origins: list[int | str]) -> str:
        settings = [
            origins,
            self.recipe.group_words,
            member.spec.model_dump(exclude={"weight", "tier"}, exclude_defaults=True),
            {
                name: [t.labels, t.loss_weight, t.grader, *t.stated_spec().values()]
                for name, t in self.recipe.tasks.items()
            },
        ]
        return hashlib.sha256(json.dumps(settings).encode()).hexdigest()

    def _calibrate(self, bundle: Path) -> list[dict[str, Any]]:
        validation = self.data / self.recipe.validation
        targets = {"false-alarms": self.recipe.false_alarms, "screen-recall": self.recipe.screen_recall}
        flags = [f"--{name}={share}" for name, share in targets.items() if share]
        if not self.recipe.techniques_bundle:
            return self.service.calibrate(bundle, list(self.recipe.tasks), validation, *flags)
        # Located spans name only predicted labels, so they are calibrated beside the bundle that predicts them.
        with tempfile.TemporaryDirectory(dir=self.work) as models:
            Path(models, "own").symlink_to(bundle)
            Path(models, "techniques").symlink_to(Path(self.recipe.techniques_bundle).resolve())
            return self.service.calibrate(Path(models), list(self.recipe.tasks), validation, *flags)

    @contextmanager
    def publishing(self, members: list[Parts]) -> Iterator[Path]:
        """Leaves an earlier bundle in place until the new one, which it yields, is complete."""
        log.info("exporting")
        out = self.out.resolve()
        staging = out.with_name(f".{out.name}.partial")  # a sibling, so that ../shared is the same folder
        shutil.rmtree(staging, ignore_errors=True)
        write_bundle(staging, self.recipe, members)
        yield staging
        move_bundle(staging, out)
        log.info("wrote %s", self.out)
