import asyncio
import hmac
import json
import time
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate

import pytest
from sqlalchemy import select, update

from linkcast_app.api.deliveries import RETRY_SECONDS, deliver
from linkcast_app.settings import Settings
from linkcast_app.store import admission, attempts, jobs, keys, webhooks
from linkcast_app.store.database import Now
from linkcast_app.store.tables import WebhookRow
from tests.service.harness import LINKS, end_all, problem, serving, until
from tests.service.mock_portal import MockPortal
from tests.service.test_batches import WAIT, submit
from tests.service.test_store import LONG, NEW, OWNER

NOBODY = frozenset()


def signed_event(request, secret):
    """Checked as the specification says, without the library that signs."""
    headers, key = request.headers, b64decode(secret.removeprefix("whsec_"))
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + request.body
    assert headers["webhook-signature"] == "v1," + b64encode(hmac.digest(key, signed, "sha256")).decode()
    return json.loads(request.body)


def ended_job(database, url, owner=OWNER):
    job = admission.add(database, replace(NEW, webhook_url=url), owner)
    return jobs.cancel(database, job.id, owner).id


def try_now(database, site):
    """Make the next try at once, and give the seconds until the one after."""
    with database.writing() as session:
        session.execute(update(WebhookRow).where(WebhookRow.due_at.is_not(None)).values(due_at=0))
    delivery = webhooks.claim_due(database, LONG, NOBODY)
    asyncio.run(deliver(delivery, Settings(outbound_hosts=site.url), database))
    with database.reading() as session:
        return session.scalar(select(WebhookRow.due_at - Now()))


def test_a_portal_hears_that_a_job_has_ended(service, site):
    path = f"/hook-{service.http.base_url.port}"
    job = service.ended(service.submit(folds=0, webhook_url=site.answer(path, 204)))
    state = f"/jobs/{job['id']}/webhook"
    until(lambda: service.http.get(state).json()["status"] == "delivered")
    [request] = site.heard(path)
    assert signed_event(request, service.http.get("/webhook-secret").json()["secret"]) == {
        "type": "job.succeeded",
        "timestamp": job["finished_at"],
        "data": {"id": job["id"], "name": "web.csv", "status": "succeeded", "error": None},
    }


def test_a_portal_hears_once_of_each_job_of_a_batch(service, site):
    path = f"/batch-hook-{service.http.base_url.port}"
    webs = {"north": LINKS[20:], "puddle": LINKS[:2], "south": LINKS}
    batch = submit(service, webs, WAIT, folds=0, webhook_url=site.answer(path, 204)).json()
    until(
        lambda: {webhooks.find(service.database, job_id).status for job_id in batch["jobs"]} == {"delivered"}
    )
    secret = service.http.get("/webhook-secret").json()["secret"]
    events = [signed_event(request, secret) for request in site.heard(path)]
    assert sorted((each["data"]["name"], each["data"]["id"], each["type"]) for each in events) == list(
        zip(webs, batch["jobs"], ["job.succeeded", "job.failed", "job.succeeded"], strict=True)
    )
    service.http.delete(f"/batches/{batch['id']}")


def test_a_job_may_have_no_webhook(service, finished):
    assert "without a 'webhook_url'" in problem(service.http.get(f"/jobs/{finished['id']}/webhook"), 404)


def test_a_secret_stays_until_it_is_reset(service):
    first, second = (service.http.get("/webhook-secret").json() for _ in range(2))
    assert service.http.delete("/webhook-secret").status_code == 204
    assert first == second != service.http.get("/webhook-secret").json()


def test_each_key_has_its_own_secret_which_ends_with_it(database):
    keys.create(database, OWNER)
    old, others = (webhooks.secret_of(database, owner) for owner in (OWNER, "other"))
    keys.create(database, OWNER, replace=True)
    assert len({old, others, webhooks.secret_of(database, OWNER)}) == 3
    assert webhooks.secret_of(database, "other") == others


def test_a_webhook_falls_due_however_its_job_ends_and_for_one_sender(database, site):
    job = admission.add(database, replace(NEW, webhook_url=site.url), OWNER)
    for _ in range(3):
        assert webhooks.claim_due(database, LONG, NOBODY) is None
        attempts.record_crash(database, attempts.claim(database, job.id, LONG))
    assert webhooks.claim_due(database, LONG, frozenset({OWNER})) is None
    with ThreadPoolExecutor(8) as pool:
        [delivery] = filter(None, pool.map(lambda _: webhooks.claim_due(database, LONG, NOBODY), range(8)))
    assert delivery.job.error.code == "crashed"


def test_a_try_whose_sender_died_is_made_again(database, site):
    job_id = ended_job(database, site.url)
    stale, current = (webhooks.claim_due(database, hold, NOBODY) for hold in (-1, LONG))
    webhooks.record(database, current, None, None)
    webhooks.record(database, stale, "late", 5)
    assert webhooks.find(database, job_id).status == "delivered"


def test_retries_back_off_for_three_days(database):
    with MockPortal() as site:
        job_id = ended_job(database, site.answer("/hook", 500))
        *waits, last = (try_now(database, site) for _ in range(11))
    stretches = [wait / planned for wait, planned in zip(waits, RETRY_SECONDS, strict=True)][2:]
    assert (round(sum(RETRY_SECONDS) / 86_400), last) == (3, None)
    assert 0.9 < min(stretches) < max(stretches) - 0.02 < 1.18
    hook = webhooks.find(database, job_id)
    assert (hook.status, hook.tries, hook.problem) == ("abandoned", 11, "The site answered with status 500.")
    assert len({(request.headers["webhook-id"], request.body) for request in site.requests}) == 1


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [("600", 600), ("a date", 600), ("1", 5), ("soon", 5), ("9" * 400, 86_400)],
    ids=lambda each: str(each)[:8],
)
def test_a_portal_may_ask_for_a_longer_pause(database, site, asked, seconds):
    header = formatdate(time.time() + seconds, usegmt=True) if asked == "a date" else asked
    ended_job(database, site.answer("/busy", 429, **{"Retry-After": header}))
    assert 0.5 * seconds < try_now(database, site) <= 1.2 * seconds


@pytest.mark.parametrize(("status", "state"), [(307, "pending"), (410, "abandoned")])
def test_a_redirect_is_not_followed_and_gone_is_final(database, status, state):
    with MockPortal() as site:
        job_id = ended_job(database, site.answer("/hook", status, Location="/elsewhere"))
        try_now(database, site)
    assert (webhooks.find(database, job_id).status, len(site.requests)) == (state, 1)


def test_a_site_that_is_no_longer_listed_hears_nothing(database, site):
    with MockPortal() as unlisted:
        job_id = ended_job(database, unlisted.answer("/hook", 204))
        try_now(database, site)
    assert unlisted.requests == []
    assert "may not contact" in webhooks.find(database, job_id).problem


def test_nothing_is_sent_for_a_revoked_key(database, site):
    keys.create(database, OWNER)
    _, others = (ended_job(database, site.url, owner) for owner in (OWNER, "other"))
    keys.revoke(database, OWNER)
    assert webhooks.claim_due(database, LONG, NOBODY).job.id == others
    assert webhooks.claim_due(database, LONG, NOBODY) is None


@pytest.mark.services
@pytest.mark.parametrize("mode", ["embedded", "shared"])
def test_a_webhook_outlives_a_killed_service(tmp_path, mode):
    with MockPortal() as site, serving(tmp_path, mode, outbound_hosts=site.url) as service:
        secret = service.http.get("/webhook-secret").json()["secret"]
        job_id = service.submit(folds=0, webhook_url=site.answer("/hook", 503))
        until(lambda: webhooks.find(service.database, job_id).problem)
        end_all(service.family(), "kill")
        refused = len(site.requests)
        site.answer("/hook", 200)
        service.start()
        until(lambda: webhooks.find(service.database, job_id).status == "delivered")
        assert len(site.requests) > refused
        assert {signed_event(request, secret)["data"]["id"] for request in site.requests} == {job_id}
