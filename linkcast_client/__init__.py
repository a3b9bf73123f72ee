"""A client for a linkcast service. It imports neither the library nor the service."""

from linkcast_client.client import Client
from linkcast_client.errors import JobFailed, Refused, ServiceError, Unreachable
from linkcast_schemas.files import File
from linkcast_schemas.jobs import Batch, Job

__all__ = ["Batch", "Client", "File", "Job", "JobFailed", "Refused", "ServiceError", "Unreachable"]
