"""The screen: a tiny network that learns the ensemble's scores, and settles the texts that are plainly harmless."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from .bundle import MANIFEST, StoredBundle, carry_calibration
from .errors import TrainerError
from .job import Job
from .recipe import ENSEMBLE, Augment, Member, Recipe, Source, Stage, multi_label_tasks
from .sources import write_examples

_HOLD_OUT_EVERY = 5
_MOST_HELD_OUT = 10_000
_WIDTH, _LAYERS = 128, 2
_EPOCHS, _LEAST_TEXTS_SEEN = 3, 20_000
_LEARNING_RATE = 1e-3
_POSTS, _HELD_OUT = "screen.posts.jsonl", "screen.held-out.jsonl"


def add_screen(job: Job, source: Path, posts: Path, *, restart: bool = False) -> list[dict[str, Any]]:
    """Writes a copy of a bundle with a new screen and the same thresholds. Gives the figures on held-out posts."""
    tasks = multi_label_tasks(job.recipe.tasks)
    if not tasks:
        raise TrainerError(f"{source} has no multi-label task, so it cannot have a screen")
    texts = [example["text"] for example in job.service.examples(posts) if example.get("text")]
    if len(texts) < _HOLD_OUT_EVERY:
        raise TrainerError(f"{posts} has {len(texts)} texts, and a screen needs thousands")
    held_out = slice(0, _HOLD_OUT_EVERY * _MOST_HELD_OUT, _HOLD_OUT_EVERY)
    job.work.mkdir(parents=True, exist_ok=True)
    write_examples(job.work / _HELD_OUT, [{"text": text} for text in texts[held_out]])
    del texts[held_out]
    write_examples(job.work / _POSTS, [{"text": text} for text in texts])

    members = _with_new_screen(source, StoredBundle(source).members, len(texts))
    changes = {"members": members, "validation": _HELD_OUT, "share_files": False}
    try:
        job = replace(job, recipe=Recipe.model_validate(dict(job.recipe) | changes), data=job.work)
    except ValidationError as error:
        raise TrainerError(f"{source}: {error.errors()[0]['msg']}") from error
    trained = job.load_members()
    job.train_screens(trained, restarted=trained if restart else ())
    if not job.machine.accelerator.is_main_process:
        return []
    with job.publishing(list(trained.values())) as bundle:
        carry_calibration(source / MANIFEST, bundle)
        return job.service.calibrate(bundle, tasks, job.work / _HELD_OUT, "--screen-only")


def _with_new_screen(source: Path, entries: Sequence[Mapping[str, Any]], texts: int) -> list[Member]:
    """The new screen takes the first tier, in place of any member that only screens."""
    stored = [Member.stored_in(source, number, entry) for number, entry in enumerate(entries, start=1)]
    ensemble = [member for member in stored if member.weight]
    tiers = sorted(member.tier for member in ensemble if member.tier)
    members = [m.model_copy(update={"tier": tiers.index(m.tier) + 2}) if m.tier else m for m in ensemble]
    # Without padded and misspelt copies, either would get a loaded post past the screen.
    changed = Augment(copies=1, methods=("join", "disguise", "join"))
    stage = Stage(
        data=[
            Source(file=_POSTS, teacher=ENSEMBLE),
            Source(file=_POSTS, augment=changed, teacher=ENSEMBLE),
        ],
        epochs=max(_EPOCHS, math.ceil(_LEAST_TEXTS_SEEN / texts)),
        learning_rate=_LEARNING_RATE,
        head_rate_factor=1,
        fixed_scales=True,
    )
    shape = {"width": _WIDTH, "layers": _LAYERS, "dropout": 0, "weight": 0, "tier": 1, "stages": [stage]}
    return [*members, members[0].model_copy(update=shape)]
