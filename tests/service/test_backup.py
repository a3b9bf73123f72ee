"""A running service is backed up and restored with the tools and flags that docs/deployment.md gives."""

import subprocess

import pytest

from tests.service.harness import serving
from tests.service.outcomes import require_next_job_runs
from tests.service.servers import program

pytestmark = pytest.mark.services


def copy_database(service, folder):
    """The settings of a service on the copy."""
    if not service.postgres:
        backup = f".backup {folder / 'linkcast.db'}"
        database = service.settings.data_dir / "linkcast.db"
        subprocess.check_call([program("sqlite3"), "-cmd", ".timeout 30000", database, backup])
        return {"data_dir": folder}
    dump = subprocess.check_output([program("pg_dump"), "--format=custom", service.settings.database_url])
    restored = service.postgres.new_database()
    restore = [program("pg_restore"), "--clean", "--if-exists", "--single-transaction", "--dbname", restored]
    subprocess.run(restore, input=dump, check=True)
    return {"database_url": restored}


@pytest.mark.parametrize("mode", ["embedded", "shared"])
def test_a_restored_service_has_its_keys_and_results_and_finishes_its_jobs(tmp_path, mode):
    with serving(tmp_path, mode, lease_seconds=10, poll_seconds=1) as service:
        service.http.headers["Authorization"] = f"Bearer {service.new_key('lab')}"
        done = service.ended(service.submit(folds=0))["id"]
        ranking = service.http.get(f"/jobs/{done}/links.csv").content
        unfinished, _ = service.submit_held()
        settings = copy_database(service, tmp_path)
        service.stop()
        service.start(**settings)
        assert service.ended(unfinished)["status"] == "succeeded"
        for job_id in (done, unfinished):
            assert service.http.get(f"/jobs/{job_id}/links.csv").content == ranking
        require_next_job_runs(service)
