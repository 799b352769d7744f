"""The error that the models and the metrics raise for bad input."""


class ModelInputError(ValueError):
    """An argument, a setting or a file that the user can mend. The message names the cause."""
