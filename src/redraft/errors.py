"""The errors that users can mend. Each message is one line that names the place and the remedy."""


class RedraftError(Exception):
    """Something is wrong with what redraft was given, not with redraft."""


class DataError(RedraftError, ValueError):
    """A file, a model or a set of pairs cannot be used. The command line exits with 1."""


class UsageError(RedraftError, ValueError):
    """The call itself is wrong. The command line exits with 2."""


def check_confidence(confidence: float | None) -> None:
    if confidence is not None and not 0 <= confidence <= 1:
        raise UsageError(f"a confidence lies between 0 and 1, not at {confidence}")
