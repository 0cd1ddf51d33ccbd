"""Corrections in, a refined copy of a bundle out."""

import hashlib
import json
import logging
import math
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from .batches import TokenSequence
from .bundle import CARD, MANIFEST, Parts, StoredBundle, bundles_in, carry_calibration, without_screens, write_bundle
from .checkpoint import Checkpoint
from .corrections import Post, changes, choose_posts, contested, measure
from .distillation import Distillation
from .errors import TrainerError
from .gold import labels_and_unknown
from .job import Job
from .loop import Machine, train
from .recipe import Member, Precision, Source, Stage, Tuning
from .schedule import plan_steps
from .service import Service
from .sources import encode_texts, write_examples

log = logging.getLogger(__name__)

_HOLD_OUT_EVERY = 10
_EPOCHS, _LEAST_STEPS = 6, 100
_BATCH_TOKENS = 384
_HEAD_RATE_FACTOR = 0.5
_LORA_RANK = 8


@dataclass(frozen=True)
class Tuner:
    tuning: Tuning
    data: Path
    out: Path
    work: Path
    service: Service
    machine: Machine

    def tune(self, *, precision: Precision | None = None, restart: bool = False) -> list[dict[str, Any]]:
        """Gives what changed on the corrections and the posts that were held out."""
        source, task = self._source(), self.tuning.task
        job = self._job(source, precision)
        labels = job.recipe.tasks[task].labels
        self.work.mkdir(parents=True, exist_ok=True)

        log.info("scoring the corrections and the posts with %s", source.folder)
        corrections, validation, posts = (
            self._read(file, source.folder, labels)
            for file in (self.tuning.corrections, self.tuning.validation, self.tuning.posts)
        )
        corrected = changes(corrections)
        if not corrected:
            raise TrainerError(f"{source.folder} already agrees with all of {self.tuning.corrections}")
        for (label, wanted), count in sorted(corrected.items()):
            log.info("%6d %s %s", count, "add" if wanted else "remove", label)
        moved = {label for label, _ in corrected}
        held_out = posts[::_HOLD_OUT_EVERY]
        del posts[::_HOLD_OUT_EVERY]
        posts = choose_posts(posts, moved, self.tuning.most_posts)

        members = job.stored_members(source.folder, dropout=0)
        if any(wanted for _, wanted in corrected) and any(member.spec.tier for member in members):
            log.info(
                "the old screens would hide the added labels, so they go: `suasion-train --screen` makes a new one"
            )
            members = without_screens(members)
        ensemble = [member for member in members if member.spec.weight]
        for number, member in enumerate(ensemble, start=1):
            log.info("tuning member %d of %d", number, len(ensemble))
            self._train(job, member, number, corrections, posts, restart=restart)
        if not self.machine.accelerator.is_main_process:
            return []

        with job.publishing(members) as bundle:
            # Corrections are the model's errors, so thresholds fitted to them would be wrong for all other posts.
            carry_calibration(source.folder / MANIFEST, bundle)
            _drop_quality(bundle)
            report = measure(moved, *(self._rescored(each, bundle) for each in (validation, held_out)))
            self._write_card(bundle, source, len(corrections), report)
        log.info("%s", _describe(report))
        log.info("serve it with --models %s", self._link_set(source))
        return [{"task": task} | report]

    def _source(self) -> StoredBundle:
        found = [each for each in bundles_in(Path(self.tuning.tune)) if each.serves_any([self.tuning.task])]
        if not found:
            raise TrainerError(f"no bundle in {self.tuning.tune} serves {self.tuning.task}")
        for folder in (found[0].folder, Path(self.tuning.tune)):
            if self.out.resolve().is_relative_to(folder.resolve()):
                raise TrainerError(f"writing {self.out} would change {folder}, which is tuned: give another --work")
        return found[0]

    def _job(self, source: StoredBundle, precision: Precision | None) -> Job:
        """The new bundle has the old one's tasks, and its own copy of every file."""
        old = source.recipe()
        if (
            self.tuning.task not in old.tasks
            or old.tasks[self.tuning.task].spec(self.tuning.task).kind != "multi-label"
        ):
            raise TrainerError(f"only a multi-label task can be tuned, and {self.tuning.task} is not one")
        members = [Member(encoder=str(source.folder), encoder_member=k + 1) for k in range(len(source.members))]
        new = {"name": self.tuning.name, "members": members, "validation": self.tuning.validation, "share_files": False}
        recipe = old.without_targets().model_copy(update=new | {"precision": precision or old.precision})
        return Job(recipe, self.data, self.out, self.work, self.service, self.machine)

    def _read(self, file: str, bundle: Path, labels: Sequence[str]) -> list[Post]:
        examples = self.service.examples(self.data / file)
        texts = [example.get("text", "") for example in examples]
        posts = []
        for example, text, predicted in zip(examples, texts, self._predict(bundle, texts), strict=True):
            present, unknown = labels_and_unknown(example, self.tuning.task)
            if strange := sorted(set(present or ()) - set(labels)):
                raise TrainerError(f"{file} has the label {strange[0]!r}, which {bundle} lacks")
            wanted = {} if present is None else {k: k in present for k in labels if k in present or k not in unknown}
            posts.append(Post(text, predicted, wanted))
        return posts

    def _predict(self, bundle: Path, texts: Sequence[str]) -> list[frozenset[str]]:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            questions = write_examples(Path(folder, "posts.jsonl"), [{"text": text} for text in texts])
            messages = self.service.score(str(bundle), [self.tuning.task], questions)
        by_line = {int(message["id"]): frozenset(message.get("labels", ())) for message in messages}
        return [by_line.get(line, frozenset()) for line in range(1, len(texts) + 1)]

    def _rescored(self, posts: Sequence[Post], bundle: Path) -> list[tuple[Post, frozenset[str]]]:
        return list(zip(posts, self._predict(bundle, [post.text for post in posts]), strict=True))

    def _train(
        self, job: Job, member: Parts, number: int, corrections: list[Post], posts: list[Post], *, restart: bool
    ) -> None:
        tuning, everything = self.tuning, corrections + posts
        sequences = self._encode(job, member, everything)
        silent = contested(everything, sequences)
        distillation = Distillation(member.network, tuning.task)
        taught = distillation.teach(everything, sequences, silent, self.machine.accelerator.device)

        own = [sequence for sequence in taught if sequence.line <= len(corrections)]
        others = [sequence for sequence in taught if sequence.line > len(corrections)]
        # Each post is seen at least once, and no epoch has fewer posts than corrections.
        epochs = tuning.epochs or _EPOCHS
        share = max(1 / epochs, len(own) / len(others))
        files = {Source(file=tuning.corrections): own, Source(file=tuning.posts, share=share): others}
        stage = Stage(
            data=list(files),
            epochs=epochs,
            learning_rate=tuning.learning_rate,
            head_rate_factor=_HEAD_RATE_FACTOR,
            batch_tokens=_BATCH_TOKENS,
        )
        # Named by what it depends on, so that more corrections start anew with no --restart.
        fingerprint = self._fingerprint(Path(member.spec.encoder))
        checkpoint = Checkpoint(self.work / f"member-{number}-{fingerprint[:8]}.safetensors", fingerprint)
        if restart:
            checkpoint.path.unlink(missing_ok=True)
        torch.manual_seed(tuning.seed)
        member.network.add_lora(_LORA_RANK)
        steps = plan_steps([stage], files, tuning.seed)
        if tuning.epochs is None and len(steps) < _LEAST_STEPS:
            # A few dozen corrections make so few steps that no label would change.
            stage = stage.model_copy(update={"epochs": math.ceil(epochs * _LEAST_STEPS / len(steps))})
            steps = plan_steps([stage], files, tuning.seed)
        train(member, steps, tuning.seed, checkpoint, self.machine, lambda _: distillation.loss)

    def _encode(self, job: Job, member: Parts, posts: Sequence[Post]) -> list[TokenSequence]:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            draft = Path(folder)
            write_bundle(draft, job.recipe, [member], draft=True)
            return encode_texts(self.service, draft, self.tuning.task, [post.text for post in posts])

    def _fingerprint(self, source: Path) -> str:
        digest = hashlib.sha256(self.tuning.model_dump_json().encode())
        for path in (source / MANIFEST, self.data / self.tuning.corrections, self.data / self.tuning.posts):
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def _write_card(self, bundle: Path, source: StoredBundle, corrections: int, report: dict[str, Any]) -> None:
        card = bundle / CARD
        earlier = card.read_text(encoding="utf-8") if card.exists() else ""
        card.write_text(
            f"# {self.tuning.name}\n\nThis is {source.recipe().name}, tuned on {corrections} corrections of "
            f"{self.tuning.task}, with the same thresholds.\n\n{_describe(report)}\n\n"
            f"What follows is the card of the bundle before tuning. Its terms and credits still hold.\n\n{earlier}",
            encoding="utf-8",
        )

    def _link_set(self, source: StoredBundle) -> Path:
        """Gives a model set with the new bundle in the old one's place, so that it serves the same tasks."""
        models = Path(self.tuning.tune)
        targets = {} if models == source.folder else {each.name: each.resolve() for each in models.iterdir()}
        targets[source.folder.name] = self.out.resolve()
        folder = self.work / "set"
        folder.mkdir(exist_ok=True)
        for link in folder.iterdir():
            if link.is_symlink():
                link.unlink()
        for name, target in targets.items():
            (folder / name).symlink_to(target)
        return folder


def _drop_quality(bundle: Path) -> None:
    """Those figures are of the old weights."""
    manifest = json.loads((bundle / MANIFEST).read_bytes())
    manifest.pop("quality", None)
    (bundle / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def _describe(report: dict[str, Any]) -> str:
    lines = [
        f"- {label}: right on {each['right_before']} of {each['corrections']} held-out corrections before, and on "
        f"{each['right_after']} now. Of {report['posts']} held-out posts, {each['posts_before']} had it, and "
        f"{each['posts_after']} have it now."
        for label, each in report["corrected"].items()
    ]
    others = report["others"]
    kept = f"- Other labels: of {others['before']} on those posts, {others['lost']} went, and {others['gained']} came."
    return "\n".join([*lines, kept])
