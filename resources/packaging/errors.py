"""The one failure that setting up or building reports without a traceback."""


class SetUpError(Exception):
    """Its message says what is missing and what to do about it."""
