import pytest

from linkcast.reading import File, Inputs, ReadingOptions, read


@pytest.fixture(scope="session")
def reading():
    """Reads inputs of which any text or bytes is a file's content."""

    def as_source(value):
        value = value.encode() if isinstance(value, str) else value
        return File("table.csv", value) if isinstance(value, bytes) else value

    def read_sources(edges, kind=None, *, traits=None, absences=None, pairs=None, layers=(), **options):
        sources = map(as_source, (edges, traits, absences, pairs))
        assert set(options) <= set(ReadingOptions.model_fields)
        return read(Inputs(*sources, list(map(as_source, layers))), ReadingOptions(kind=kind, **options))

    return read_sources


@pytest.fixture(scope="session")
def named():
    """A network's links, or others of its pairs, by name."""

    def by_name(result, which="links"):
        names, pairs = result.network.names, getattr(result.network, which)
        return [(names[s], names[t]) for s, t in zip(pairs.source, pairs.target, strict=True)]

    return by_name


@pytest.fixture(scope="session")
def said():
    """All the warnings with one code, as one text."""
    return lambda result, code: " ".join(w.message for w in result.readback.warnings if w.code == code)
