import pytest

from tests.service.harness import EDGES, TRAITS, serving


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("service"), max_body_mb=1) as running:
        yield running


@pytest.fixture(scope="session")
def finished(service):
    """A job with traits and a three-fold report, which tests only read."""
    job = service.ended(service.submit({"edges": EDGES, "traits": TRAITS}, folds=3))
    assert job["status"] == "succeeded", job["error"]
    return job
