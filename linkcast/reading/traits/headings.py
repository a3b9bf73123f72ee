"""What a trait column's heading gives away."""

import re

from linkcast.reading.table import words

FROM_LINKS = re.compile(
    r"\b(trophic ?(level|position|height|rank)s?|troph|(in|out) ?deg(ree)?|degree(?! (days?|c|of)\b)"
    r"|generality|vulnerability|centrality|betweenness|closeness|eigenvector|page ?rank|omnivory"
    r"|coreness|clustering"
    r"|(n|no|num|number|count)( of)? (prey|predators|resources|consumers|links|partners|hosts|interactions)"
    r"|(prey|predator|resource|consumer|link|partner) count|species strength)\b"
)
NOTE_WORDS = frozenset({"note", "comment", "remark", "reference", "citation", "description", "url", "doi"})


def is_from_links(heading: str) -> bool:
    return FROM_LINKS.search(" ".join(words(heading))) is not None


def may_be_trophic_level(heading: str) -> bool:
    """TL is also a fish's total length, so the values have to settle it."""
    return words(heading) in (("tl",), ("tp",))


def is_note(heading: str) -> bool:
    found = words(heading)
    return bool(found) and found[-1].removesuffix("s") in NOTE_WORDS


def is_code(heading: str) -> bool:
    """Its numbers are labels, not amounts."""
    found = words(heading)
    return found in (("index",), ("row",), ("no",), ("number",)) or (
        bool(found) and (found[-1] in ("id", "code", "tsn", "key") or found[0] in ("id", "unnamed"))
    )


def is_logarithm(heading: str) -> bool:
    return bool({"log", "ln", "lg"} & set(words(heading)))
