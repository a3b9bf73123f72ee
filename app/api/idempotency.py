"""`Idempotency-Key`."""

from hashlib import sha256
from operator import itemgetter
from typing import Annotated

from fastapi import Header

from linkcast_app.store.admission import Idempotency
from linkcast_app.submission.messages import FormBody, JsonBody

IdempotencyKey = Annotated[
    str | None,
    Header(
        pattern="^[ -~]{1,255}$",
        description="Any text of yours, such as a UUID. Sending the same request with it again gives the "
        "same job, not a second one.",
    ),
]


def idempotency_of(key: str, body: FormBody | JsonBody) -> Idempotency:
    """A form is known by its parts: a retry draws a new boundary, and may order the fields differently."""
    if isinstance(body, JsonBody):
        return Idempotency(key, sha256(body.content).hexdigest())
    files = [(file.field, file.name, sha256(file.content).hexdigest()) for file in body.uploads]
    # The sort is stable, so the parts of a repeated field keep their order, which has a meaning.
    parts = sorted([*body.fields, *files], key=itemgetter(0))
    return Idempotency(key, sha256(ascii(parts).encode()).hexdigest())
