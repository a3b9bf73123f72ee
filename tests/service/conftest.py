import os

import pytest

from linkcast_app.settings import PREFIX, Settings
from linkcast_app.store.database import Database
from tests.service.harness import EDGES, MODES, PAGE_ORIGIN, TRAITS, serving
from tests.service.mock_portal import MockPortal
from tests.service.servers import Postgres, scratch_disk


@pytest.fixture(scope="session", autouse=True)
def _no_real_service():
    """Whoever runs the tests may have the settings of a real service in their shell."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.upper().startswith(PREFIX)]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def site():
    with MockPortal() as portal:
        yield portal


@pytest.fixture(scope="session", params=MODES)
def service(request, tmp_path_factory, site):
    # With polling all but off, only the doorbell can start a job.
    settings = {"max_body_mb": 1, "max_job_memory_mb": 2000, "poll_seconds": 3600}
    settings |= {"outbound_hosts": site.url, "cors_origins": PAGE_ORIGIN}
    with serving(tmp_path_factory.mktemp("service"), request.param, **settings) as running:
        yield running


@pytest.fixture(scope="session")
def finished(service):
    """A job with traits and a three-fold report, which tests only read."""
    job = service.ended(service.submit({"edges": EDGES, "traits": TRAITS}, folds=3))
    assert job["status"] == "succeeded", job["error"]
    return job


@pytest.fixture(scope="session")
def postgres():
    with scratch_disk() as folder, Postgres(folder) as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.services)])
def database(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    database = Database(Settings(data_dir=tmp_path, database_url=url))
    database.migrate()
    yield database
    database.engine.dispose()
