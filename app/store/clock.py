"""The database's own time, so that machines whose clocks differ still agree on a lease."""

from sqlalchemy import Double
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class Now(FunctionElement[float]):
    """Seconds since 1970, UTC."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _on_sqlite(element: Now, compiler: SQLCompiler, **options: object) -> str:
    return "round((julianday('now') - 2440587.5) * 86400.0, 3)"


@compiles(Now, "postgresql")
def _on_postgresql(element: Now, compiler: SQLCompiler, **options: object) -> str:
    return "date_part('epoch', clock_timestamp())"
