"""The errors that Grey Box reports to people. Anything else is a bug."""


class InputError(ValueError):
    """Bad usage or input. The message names the file, the line and the cause. Commands exit 2."""


class CheckFailed(RuntimeError):
    """A check that the input did not pass, such as a broken lock. Commands exit 1."""
