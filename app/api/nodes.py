"""The names in a job's network."""

from fastapi import APIRouter
from pydantic import BaseModel

from linkcast.network.storage import load_network
from linkcast_app.api.dependencies import JobId, Owner, TheService, in_turn
from linkcast_app.api.problems import NotFound, documented
from linkcast_app.store import jobs

router = APIRouter(prefix="/jobs/{job_id}", tags=["results"], responses=documented(NotFound))


class NodeList(BaseModel):
    items: list[str]


@router.get("/nodes", dependencies=[in_turn("lookup")])
def list_nodes(service: TheService, job_id: JobId, owner: Owner) -> NodeList:
    """Every name as it was read, and so as `node`, `source` and `target` must spell it."""
    job = jobs.find(service.database, job_id, owner)
    return NodeList(items=sorted(set(load_network(jobs.stored_network(service.database, job.id)).names)))
