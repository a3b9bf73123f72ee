"""The one error that users can cause."""


class InputError(ValueError):
    """The input cannot be used. The message names the cause and, where there is one, the fix."""
