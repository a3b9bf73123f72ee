"""`linkcast jobs` and `linkcast batches`."""

from itertools import islice
from typing import Annotated, TypeAlias

import typer

from linkcast_app.cli.flags import Out, only
from linkcast_app.cli.remote import JobId, Url, connected
from linkcast_app.cli.terminal import say

job_commands = typer.Typer(help="Manage your jobs on a service.", no_args_is_help=True)
batch_commands = typer.Typer(help="Manage your batches on a service.", no_args_is_help=True)

BatchId: TypeAlias = Annotated[str, typer.Argument(metavar="BATCH", help="The batch's id.")]
Limit: TypeAlias = Annotated[int, typer.Option(min=1, max=10**9, help="How many to show.")]


@job_commands.command("list")
def list_jobs(url: Url = None, limit: Limit = 20) -> None:
    """Show the newest jobs."""
    with connected(url) as client:
        for job in islice(client.jobs(), limit):
            say(f"{job.id}  {job.created_at.astimezone():%Y-%m-%d %H:%M}  {job.status:9}  {job.name}")


@job_commands.command("wait")
def wait_for_job(job_id: JobId, url: Url = None, out: Out = None) -> None:
    """Follow a job to its end, and show or download its results."""
    from linkcast_app.cli.collecting import collect_job, prepare
    from linkcast_app.cli.display import show_readback

    if folder := only("out", out):
        prepare(folder)
    with connected(url) as client:
        show_readback(client.job(job_id).network)
        say()
        collect_job(client, job_id, folder)


@job_commands.command("cancel")
def cancel_job(job_id: JobId, url: Url = None) -> None:
    """Stop a job."""
    with connected(url) as client:
        client.cancel(job_id)


@job_commands.command("delete")
def delete_job(job_id: JobId, url: Url = None) -> None:
    """Remove a job and all its data."""
    with connected(url) as client:
        client.delete(job_id)


@batch_commands.command("list")
def list_batches(url: Url = None, limit: Limit = 20) -> None:
    """Show the newest batches."""
    with connected(url) as client:
        for batch in islice(client.batches(), limit):
            say(f"{batch.id}  {batch.created_at.astimezone():%Y-%m-%d %H:%M}  {batch.status:9}  {batch.name}")


@batch_commands.command("wait")
def wait_for_batch(batch_id: BatchId, url: Url = None, out: Out = None) -> None:
    """Follow a batch to its end, and show or download its results."""
    from linkcast_app.cli.collecting import collect_batch, prepare

    if folder := only("out", out):
        prepare(folder)
    with connected(url) as client:
        collect_batch(client, batch_id, folder)


@batch_commands.command("cancel")
def cancel_batch(batch_id: BatchId, url: Url = None) -> None:
    """Stop the batch's jobs that have not ended."""
    with connected(url) as client:
        client.cancel_batch(batch_id)


@batch_commands.command("delete")
def delete_batch(batch_id: BatchId, url: Url = None) -> None:
    """Remove a batch, its jobs and all their data."""
    with connected(url) as client:
        client.delete_batch(batch_id)
