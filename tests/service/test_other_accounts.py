"""Who can reach a service, and its files: another account, and callers behind a real nginx."""

import socket
import ssl
import stat
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from linkcast_app.api import accounts
from linkcast_app.settings import Settings
from linkcast_app.store import keys
from linkcast_app.store.database import Database
from tests.service.harness import problem, serving
from tests.service.servers import Nginx, program

LOOKUPS = [accounts.in_kernel_table, accounts.among_all_sockets, accounts.among_our_sockets]


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("keyless")) as service:
        service.job_id = service.submit(folds=0)
        yield service


def private_calls(service):
    return [("GET", "/jobs"), ("GET", "/webhook-secret"), ("DELETE", f"/jobs/{service.job_id}")]


def curl(service, method, path, *flags, user=None):
    url = str(service.http.base_url.join(path))
    command = [program("curl"), "-s", "-o", "/dev/null", "-w", "%{http_code}", "-X", method, *flags, url]
    return int(subprocess.check_output(command, user=user, cwd="/", env={}))


@pytest.mark.services
def test_another_account_needs_a_key(keyless):
    assert [curl(keyless, *call, user="nobody") for call in private_calls(keyless)] == [401] * 3
    assert curl(keyless, "GET", f"/jobs/{keyless.job_id}") == 200
    assert curl(keyless, "GET", "/health", user="nobody") == 200
    key = f"Authorization: Bearer {keys.create(keyless.database, 'guest')}"
    assert curl(keyless, "GET", "/jobs", "-H", key, user="nobody") == 200


@pytest.mark.services
@pytest.mark.parametrize(
    ("account", "directives", "status"),
    [("root", "proxy_http_version 1.0;", 403), ("nobody", "proxy_http_version 1.1;", 401)],
)
def test_a_proxy_that_adds_no_header_gets_nothing(keyless, tmp_path, account, directives, status):
    with Nginx(tmp_path, keyless.http.base_url, directives, account) as proxy:
        trusting = ssl.create_default_context(cafile=proxy.certificate)
        with httpx.Client(base_url=proxy.url, verify=trusting, trust_env=False) as http:
            for call in private_calls(keyless):
                problem(http.request(*call), status)
    assert keyless.row(keyless.job_id)


@pytest.mark.services
@pytest.mark.parametrize("look", LOOKUPS)
def test_no_system_takes_a_strangers_connection_for_ours(look):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = listener.getsockname()
        command = [program("curl"), "-s", f"http://127.0.0.1:{server[1]}"]
        with subprocess.Popen(command, user="nobody", cwd="/", env={}) as stranger:
            connection, client = listener.accept()
            with connection:
                while_open = look(client, server)
                stranger.kill()
                stranger.wait()
                assert (while_open, look(client, server)) == (False, False)


@pytest.mark.parametrize("look", LOOKUPS)
@pytest.mark.parametrize(
    ("listening", "called"), [("127.0.0.1",) * 2, ("::1",) * 2, ("127.0.0.1", "::ffff:127.0.0.1")]
)
def test_every_system_knows_our_own_connection(look, listening, called):
    with ExitStack() as stack:
        family = socket.AF_INET6 if ":" in listening else socket.AF_INET
        listener = stack.enter_context(socket.create_server((listening, 0), family=family))
        server = listener.getsockname()[:2]
        stack.enter_context(socket.create_connection((called, server[1])))
        connection, client = listener.accept()
        stack.enter_context(connection)
        assert look(client[:2], server)
        assert not look(("127.0.0.2", client[1]), server)


def test_the_database_is_private_even_in_an_open_folder(tmp_path):
    def modes_after_a_start():
        database = Database(Settings(data_dir=tmp_path))
        database.migrate()
        database.engine.dispose()
        return {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("linkcast.db*")}

    private = {"linkcast.db": 0o600, "linkcast.db-journal": 0o600}
    tmp_path.chmod(0o755)
    assert modes_after_a_start() == private
    for name in private:
        (tmp_path / name).chmod(0o644)
    assert modes_after_a_start() == private
