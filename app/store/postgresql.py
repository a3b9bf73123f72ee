"""Connecting to PostgreSQL."""

from typing import Any

from sqlalchemy import URL, Engine, create_engine, make_url

from linkcast_schemas.errors import InputError

DISK_FULL = "53100"
CONNECTION = {
    "client_encoding": "utf8",
    "connect_timeout": "5",
    # Without these, a server that vanishes is waited for until the system gives up, hours later.
    "keepalives_idle": "15",
    "tcp_user_timeout": "30000",
}


def connect(address: str, lease_seconds: float, **options: Any) -> Engine:
    # A worker that freezes inside a transaction would otherwise keep its job's row locked past the lease.
    idle = f"-c idle_in_transaction_session_timeout={max(5, int(lease_seconds / 2))}s"
    url = _parsed(address)
    url = url.set(drivername="postgresql+psycopg", query={**CONNECTION, "options": idle, **url.query})
    return create_engine(url, pool_pre_ping=True, **options)


def is_full(error: BaseException | None) -> bool:
    return getattr(error, "sqlstate", None) == DISK_FULL


def _parsed(address: str) -> URL:
    try:
        return make_url(address)
    except ValueError:
        raise InputError(
            "LINKCAST_DATABASE_URL must look like postgresql://user:password@host/name."
        ) from None
