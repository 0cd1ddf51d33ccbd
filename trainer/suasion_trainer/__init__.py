"""Trains and exports model bundles. Whatever serving also does is left to the `suasion` program."""
