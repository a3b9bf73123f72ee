"""Which Redis a shared service talks to."""

import pytest
from kombu.exceptions import OperationalError

from linkcast_app.processes.broker import QUEUE, TASK, celery_on
from tests.service.harness import prepared
from tests.service.outcomes import require_next_job_runs
from tests.service.servers import Redis, certificate

pytestmark = pytest.mark.services


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("IP:127.0.0.1", ""),
        ("IP:127.0.0.1", "?ssl_cert_reqs=none"),
        ("DNS:elsewhere.example", "?ssl_ca_certs={}"),
    ],
    ids=["unknown signer", "told not to check", "another name"],
)
def test_a_redis_with_a_bad_certificate_hears_nothing(tmp_path, name, query):
    files = certificate(tmp_path, name)
    with Redis(tmp_path, tls=files) as redis, celery_on(redis.url + query.format(files[0])) as celery:
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            celery.send_task(TASK, ["job"])
        assert redis.client.llen(QUEUE) == 0


def test_jobs_are_announced_over_tls_whatever_celerys_own_variables_say(tmp_path, monkeypatch):
    files = certificate(tmp_path)
    with Redis(tmp_path, tls=files) as ours, prepared(tmp_path, "shared", poll_seconds=3600) as service:
        for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
            monkeypatch.setenv(f"CELERY_{name}", service.redis.url)
        connections = service.redis.client.info()["total_connections_received"]
        service.start(broker_url=f"{ours.url}?ssl_ca_certs={files[0]}")
        # A worker looks for jobs once as it starts, but only a message can start the second.
        require_next_job_runs(service)
        require_next_job_runs(service)
        assert "cmdstat_lpush" in ours.client.info("commandstats")
        assert service.redis.client.info()["total_connections_received"] == connections
