"""How a job's webhook fared, and the secret that signs it."""

from fastapi import APIRouter, Response

from linkcast_app.api.dependencies import JobId, Owner, TheService
from linkcast_app.api.problems import NotFound, StorageFull, documented
from linkcast_app.schemas import SigningSecret, Webhook
from linkcast_app.store import jobs, webhooks

router = APIRouter(tags=["webhooks"])


@router.get("/jobs/{job_id}/webhook", responses=documented(NotFound))
def get_webhook(service: TheService, job_id: JobId, owner: Owner) -> Webhook:
    """Whether the job's `webhook_url` has been told of its end, and if not, why."""
    jobs.find(service.database, job_id, owner)
    if (webhook := webhooks.find(service.database, job_id)) is None:
        raise NotFound("The job was sent without a 'webhook_url'.")
    return webhook


@router.get("/webhook-secret", responses=documented(StorageFull))
def get_webhook_secret(service: TheService, owner: Owner, response: Response) -> SigningSecret:
    """The secret that signs your webhooks. Each key has its own."""
    response.headers["Cache-Control"] = "no-store"
    return SigningSecret(secret=webhooks.secret_of(service.database, owner))


@router.delete("/webhook-secret", status_code=204, responses=documented(StorageFull))
def reset_webhook_secret(service: TheService, owner: Owner) -> None:
    """End the secret at once. A new one signs from now on, retries included."""
    with service.database.writing() as session:
        webhooks.forget_secret(session, owner)
