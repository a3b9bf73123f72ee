import subprocess
import sys

import pytest

from linkcast_app.store import keys
from tests.service.harness import prepared

pytestmark = pytest.mark.services

# Imports take far longer than migrating, so the processes wait for each other after them.
MIGRATE = """
import sys, alembic.command
from linkcast_app.settings import Settings
from linkcast_app.store import database, keys
store = database.Database(Settings())
store.has_room()
print(flush=True)
sys.stdin.read()
store.migrate()
keys.create(store, sys.argv[1])
"""


@pytest.mark.parametrize("mode", ["embedded", "shared"])
def test_processes_that_start_together_all_migrate(tmp_path, monkeypatch, mode):
    with prepared(tmp_path, mode) as service:
        for name, value in service.settings.as_environment().items():
            monkeypatch.setenv(name, value)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        processes = [subprocess.Popen([sys.executable, "-c", MIGRATE, name], **pipes) for name in "abcd"]
        for process in processes:
            process.stdout.readline()
        for process in processes:
            process.stdin.close()
        assert [process.wait() for process in processes] == [0] * 4
        assert [key.name for key in keys.every(service.database)] == list("abcd")
