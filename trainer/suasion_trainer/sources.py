"""From a recipe's data sources to sequences: folds, augmentation, and a teacher's answers."""

import hashlib
import json
import logging
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from .augment import augment
from .batches import TokenSequence
from .bundle import MANIFEST
from .errors import TrainerError
from .gold import Example, add_answer, labelled, pop_soft_targets
from .recipe import Source, Task, multi_label_tasks
from .service import Service

log = logging.getLogger(__name__)

_INPUT_FIELDS = ("text", "clarification")


@dataclass(frozen=True)
class Sources:
    data: Path
    cache: Path
    service: Service
    tasks: Mapping[str, Task]
    seed: int
    device: torch.device

    def digest(self, source: Source) -> str:
        """Identifies what a source yields."""
        digest = hashlib.sha256((self.data / source.file).read_bytes())
        digest.update(f"{source.model_dump_json(exclude={'share'}, exclude_defaults=True)}{self.seed}".encode())
        if source.teacher:
            digest.update(str(sorted(self.tasks)).encode())
            for manifest in sorted(Path(source.teacher).rglob(MANIFEST)):
                digest.update(manifest.read_bytes())
        return digest.hexdigest()

    def sequences(self, source: Source, draft: Path) -> list[TokenSequence]:
        """Encodes for the draft bundle."""
        original = self.data / source.file
        if not source.labels:
            texts = [example["text"] for example in self.examples(source) if example.get("text", "").strip()]
            return encode_texts(self.service, draft, next(iter(multi_label_tasks(self.tasks))), texts)
        if not (source.hold_out or source.augment or source.teacher):
            return self.service.encode(draft, original)
        if not source.teacher and not self._kept(source).exists():
            self.service.encode(draft, original)  # names wrong labels by their place in the user's own file
        examples = self.examples(source)
        soft = [self._soft_targets(example, source) for example in examples]
        sequences = self.service.encode(draft, write_examples(draft / self._kept(source).name, examples))
        # A text's scores are the highest over its sequences, so they suit only a text of one sequence.
        sequences_of_line = Counter(sequence.line for sequence in sequences)
        return [
            replace(sequence, targets=sequence.targets | soft[sequence.line - 1])
            if sequences_of_line[sequence.line] == 1
            else sequence
            for sequence in sequences
        ]

    def _soft_targets(self, example: Example, source: Source) -> dict[str, list[float]]:
        """Takes a teacher's scores out of an example, in the order of each task's labels."""
        targets = {}
        for name, scores in pop_soft_targets(example).items():
            if scores.keys() != set(self.tasks[name].labels):
                raise TrainerError(f"the teacher {source.teacher} has other {name} than the recipe")
            targets[name] = [scores[label] for label in self.tasks[name].labels]
        return targets

    def examples(self, source: Source) -> list[Example]:
        """Derived examples are kept, since they are slow to make."""
        kept = self._kept(source)
        if kept.exists():
            return _read(kept)
        examples = self._derive(source)
        write_examples(kept, examples)
        return examples

    def _kept(self, source: Source) -> Path:
        return self.cache / f"{Path(source.file).stem}-{self.digest(source)[:8]}.jsonl"

    def _derive(self, source: Source) -> list[Example]:
        if source.teacher:
            untaught = self.examples(source.model_copy(update={"teacher": None}))
            log.info("labelling %s with %s", source.file, source.teacher)
            return self._taught(untaught, source.teacher)
        examples = self.service.examples(self.data / source.file)
        if source.hold_out:
            fold, folds = source.hold_out
            examples = [example for index, example in enumerate(examples) if index % folds != fold - 1]
        if source.augment:
            log.info("augmenting %s", source.file)
            examples = augment(examples, source.augment, self.seed, self.device)
        return examples

    def _taught(self, examples: Sequence[Example], teacher: str) -> list[Example]:
        """Puts the teacher's answers in place of any labels."""
        inputs = [{field: example[field] for field in _INPUT_FIELDS if field in example} for example in examples]
        questions = write_examples(self.cache / f"questions-{os.getpid()}.jsonl", inputs)
        answered: dict[int, Example] = {}
        for message in self.service.score(teacher, self.tasks, questions, screen=False):
            if message["outcome"] != "scored":
                continue
            line = int(message["id"])
            example = answered.setdefault(line, dict(inputs[line - 1]))
            add_answer(example, message, self.tasks[message["task"]].spec(message["task"]))
        questions.unlink()
        return list(answered.values())


def encode_texts(service: Service, draft: Path, task: str, texts: Sequence[str]) -> list[TokenSequence]:
    """Gives sequences with no targets, as the draft's multi-label task reads the texts."""
    examples = write_examples(draft / "texts.jsonl", [labelled(text, task, []) for text in texts])
    return [replace(sequence, targets={}) for sequence in service.encode(draft, examples)]


def _read(path: Path) -> list[Example]:
    """Reads what `write_examples` wrote."""
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_examples(path: Path, examples: Sequence[Example]) -> Path:
    partial = path.with_suffix(f".{os.getpid()}.partial")  # several members may be training at once
    partial.write_text("".join(json.dumps(example) + "\n" for example in examples), encoding="utf-8")
    return partial.replace(path)
