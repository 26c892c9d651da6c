"""A client for the API of a Chainmark site. Start with `Client`."""

from chainmark_client.client import Client
from chainmark_client.dataset import to_dataset
from chainmark_client.errors import (
    ApiError,
    ChainmarkError,
    ConnectionFailed,
    JobFailed,
    UnexpectedReply,
    WaitTimeout,
)
from chainmark_client.jobs import Job
from chainmark_client.project import Project

__all__ = [
    "ApiError",
    "ChainmarkError",
    "Client",
    "ConnectionFailed",
    "Job",
    "JobFailed",
    "Project",
    "UnexpectedReply",
    "WaitTimeout",
    "to_dataset",
]
