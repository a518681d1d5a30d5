"""The two ways in which work ends early on purpose."""


class Refusal(Exception):
    """The input can't be used. The message is one sentence for the user that names the cause."""


class Stopped(Exception):
    """The user stopped the work."""
