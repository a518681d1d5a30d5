"""The two ways in which work ends early on purpose."""


class Refusal(Exception):
    """The input can't be used. The message is one sentence for the user that names the cause.

    `flag` is one that may help, which only the command line shows.
    """

    def __init__(self, message: str = "", flag: str = "") -> None:
        super().__init__(message)
        self.flag = flag


class Stopped(Exception):
    """The user stopped the work."""


def cause_of(error: OSError) -> str:
    """The system's words, to end a refusal with."""
    return (error.strerror or str(error)).lower()
