"""The `suasion-train` command."""

import argparse
import gc
import json
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import torch
import transformers
from accelerate import Accelerator, DistributedDataParallelKwargs

from .bundle import StoredBundle
from .errors import TrainerError
from .job import Job
from .loop import Machine
from .recipe import Precision, Tuning, read_recipe
from .screen import add_screen
from .service import Service
from .tuning import Tuner


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="suasion-train", description="Train a recipe and write its bundle.")
    add = parser.add_argument
    add("recipe", type=Path, help="YAML recipe; or a bundle, to export it anew")
    add("--precision", choices=get_args(Precision), help="instead of the recipe's; float16 is for serving on a GPU")
    add("--data", type=Path, default=Path("data"), help="folder of the example files (default: data)")
    add("--work", type=Path, help="folder for checkpoints (default: runs/RECIPE)")
    add("--out", type=Path, help="folder for the bundle (default: WORK/bundle)")
    add("--restart", action="store_true", help="discard checkpoints instead of resuming from them")
    add("--member", type=int, metavar="N", help="train only that member's checkpoint, so that several can run at once")
    add("--checkpoint-seconds", type=float, default=60, help="time between checkpoints (default: 60)")
    add("--save-adapters", type=Path, metavar="DIR", help="also keep the adapters and the calibration there")
    add("--from-adapters", type=Path, metavar="DIR", help="build the bundle from saved adapters, with no training")
    add("--screen", type=Path, metavar="POSTS", help="give a bundle a new screen, trained on these unlabelled posts")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--bfloat16", action="store_true", help="mixed precision: faster only on hardware that has bfloat16")
    add("--suasion", help="path of the suasion program (default: the checkout's, or the one on PATH)")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    args = _parse(argv)
    logging.basicConfig(format="%(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    # Its loading report lists the pooler and the dropped layers as if they were faults.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    work = args.work or Path("runs") / args.recipe.stem
    try:
        if args.screen and not args.recipe.is_dir():
            raise TrainerError("--screen takes a bundle's folder; a recipe lists its screen among its members")
        if args.device == "cuda" and not torch.cuda.is_available():
            raise TrainerError("--device cuda was given, and PyTorch finds no GPU")
        # cuDNN builds a plan for each shape of batch, and nearly every step has a new shape.
        torch.backends.cuda.enable_cudnn_sdp(False)
        # The collector would walk every sequence again and again while they load.
        gc.set_threshold(100_000)
        # Some encoders have parameters that take no part, such as Longformer's global attention.
        exchange = DistributedDataParallelKwargs(find_unused_parameters=True)
        accelerator = Accelerator(cpu=args.device == "cpu", kwargs_handlers=[exchange])
        machine = Machine(accelerator, args.bfloat16, args.checkpoint_seconds)
        recipe = StoredBundle(args.recipe).recipe() if args.recipe.is_dir() else read_recipe(args.recipe)
        service = Service.find(args.suasion, has_gpu=args.device == "cuda")
        if isinstance(recipe, Tuning):
            if args.member is not None or args.save_adapters or args.from_adapters:
                raise TrainerError("a recipe with `tune` takes none of --member, --save-adapters and --from-adapters")
            tuner = Tuner(recipe, args.data, args.out or work / "bundle", work, service, machine)
            for report in tuner.tune(precision=args.precision, restart=args.restart):
                print(json.dumps(report))
            return
        recipe = recipe.model_copy(update={"precision": args.precision or recipe.precision})
        job = Job(recipe, args.data, args.out or work / "bundle", work, service, machine)
        if args.screen:
            for report in add_screen(job, args.recipe, args.screen, restart=args.restart):
                print(json.dumps(report))
        elif args.recipe.is_dir():
            job.export(args.recipe)
        elif args.member is not None:
            job.train_member(args.member, restart=args.restart)
        elif args.from_adapters:
            job.rebuild(args.from_adapters)
        else:
            for report in job.train(restart=args.restart, keep_adapters=args.save_adapters):
                print(json.dumps(report))
    except (TrainerError, OSError) as error:
        sys.exit(f"suasion-train: {error}")
    except KeyboardInterrupt:
        sys.exit("suasion-train: interrupted; the same command resumes from the last checkpoint")
