"""The one kind of error that is shown without a traceback."""


class TrainerError(Exception):
    """A fault in what the user gave, with a message that names it."""
