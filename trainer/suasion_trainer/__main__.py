"""Lets a launcher such as `accelerate launch -m suasion_trainer` start the trainer."""

from .cli import main

main()
