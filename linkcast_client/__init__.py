"""A client for a linkcast service.

It does not import `app`, because that is also what many portals call their own code.
"""

from linkcast.reading import File
from linkcast_client.client import Client
from linkcast_client.errors import JobFailed, Refused, ServiceError, Unreachable
from linkcast_client.replies import Batch, Job

__all__ = ["Batch", "Client", "File", "Job", "JobFailed", "Refused", "ServiceError", "Unreachable"]
