"""Turns a parser's failure into our own error."""

from collections.abc import Iterator
from contextlib import contextmanager

from linkcast_schemas.errors import InputError


@contextmanager
def damaged(label: str, form: str, advice: str = "") -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    # Parsers raise whatever a damaged file leads them to, and a panic in Rust is not even an Exception.
    except BaseException as error:
        cause = str(error).strip().rstrip(".")[:200] or type(error).__name__
        raise InputError(f"{label}: it cannot be read as {form} ({cause}). {advice}".strip()) from None
