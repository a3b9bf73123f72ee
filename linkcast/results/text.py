"""Users' text, made fit for where it is going."""

import re
import unicodedata
from decimal import Decimal

# XML cannot hold most of these even when escaped, and the rest reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LONGEST_FILE_NAME = 80


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, most: int = 30) -> str:
    """Cut in the middle, since related species differ at the end."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves `OTU` as it is."""
    return text[:1].upper() + text[1:]


def file_name(name: str) -> str:
    """Harmless in any archive, shell and file system. It keeps its end, which tells the format."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub(r"\.+", ".", re.sub(r"[^\w.-]+", "_", plain))[-LONGEST_FILE_NAME:].rstrip(".")
    return plain if plain[:1].isalnum() and not _DEVICES.match(plain) else f"file{plain}"


def figure(value: float | None) -> str:
    """A chance of 0.0004 must not read as 0, nor one of 0.9997 as certain."""
    if value is None:
        return "\u2013"
    if 0.9995 <= value < 1:
        return ">0.999"
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"


def signed(value: float) -> str:
    """A small difference keeps a digit, so that its sign means something."""
    return f"{value:+.4f}" if 0.00005 <= abs(value) < 0.0005 else f"{value:+z.3f}"


def readable(value: float, digits: int) -> str:
    """To this many significant digits, with a power of ten in place of a long run of zeros."""
    rounded = Decimal(f"{value + 0:.{digits}g}").normalize()
    if -5 < rounded.adjusted() < 6:
        # A year takes no comma.
        return f"{rounded:{',' * (abs(rounded) >= 10_000)}f}"
    power = str(rounded.adjusted()).translate(_RAISED)
    return f"{rounded.scaleb(-rounded.adjusted()):f} \u00d7 10{power}"


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def in_series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
