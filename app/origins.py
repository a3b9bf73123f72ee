"""Sites that the operator lists. A site is a scheme, a host and a port, written as browsers write it."""

import re
from ipaddress import ip_address
from typing import Annotated, TypeAlias

from pydantic import BeforeValidator
from pydantic_settings import NoDecode

_SITE = re.compile(r"(?:(https?)://)?([a-z0-9_.-]+|\[[0-9a-f:]+\])(?::([1-9][0-9]{0,4}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


def is_loopback(host: str) -> bool:
    """No name is looked up: a stranger's name can be made to point here."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _origins(listed: str | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_origin, listed.replace(",", " ").split() if isinstance(listed, str) else listed))


def _origin(site: str) -> str:
    if not (parts := _SITE.fullmatch(site.lower())):
        raise ValueError(
            "list sites such as data.example.org or http://ckan.lab:5000, with no path or wildcard"
        )
    scheme, host, port = parts[1] or "https", parts[2], parts[3]
    return f"{scheme}://{host}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")


Origins: TypeAlias = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_origins)]
