"""`linkcast demo`."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from app.cli.example import SYNTHETIC, example_files
from app.cli.terminal import complain, progress_bar, say


def demo() -> None:
    """Start the service, post a synthetic food web, show the result and stop."""
    from app.server import serving_in_background
    from app.settings import PREFIX, Settings

    # On a machine that is set up for a shared service, the example must not go to that service's database.
    for name in [name for name in os.environ if name.upper().startswith(PREFIX)]:
        del os.environ[name]
    say(SYNTHETIC, "bold")
    with (
        TemporaryDirectory(prefix="linkcast-demo-") as folder,
        serving_in_background(Settings(data_dir=Path(folder), log_level="warning")) as address,
    ):
        say(f"Posting it to {address}/jobs")
        _post_example(address)
    say("The service has stopped. For your own data: linkcast predict links.csv --traits species.csv")


def _post_example(address: str) -> None:
    import httpx

    from app.cli.display import show_readback, show_result
    from app.exports import EVALUATION
    from app.schemas import UNFINISHED, Job

    links, species = example_files().items()
    with httpx.Client(base_url=address, timeout=120, trust_env=False) as service:

        def job_in(reply: httpx.Response) -> Job:
            return Job.model_validate_json(reply.raise_for_status().content)

        job = job_in(service.post("/jobs", files={"edges": links, "traits": species}))
        show_readback(job.network)
        say()
        with progress_bar() as progress:
            while job.status in UNFINISHED:
                job = job_in(service.get(f"/jobs/{job.id}", headers={"Prefer": "wait=1"}))
                progress(job.progress.fraction, job.progress.stage)
        if job.result is None:
            complain(job.error.message if job.error else "The job was cancelled.")
            raise typer.Exit(1)
        evaluation = service.get(f"/jobs/{job.id}/evaluation").raise_for_status()
        show_result(job.result, EVALUATION.validate_json(evaluation.content))
