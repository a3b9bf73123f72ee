"""Follows a job or a batch to its end, then shows and saves what came of it."""

from collections.abc import Iterable
from pathlib import Path

import typer

from linkcast_app.cli.display import show_result
from linkcast_app.cli.remote import as_json
from linkcast_app.cli.remote_display import show_batch
from linkcast_app.cli.result_folder import make_folder
from linkcast_app.cli.terminal import progress_bar, say
from linkcast_app.schemas import ResultSummary
from linkcast_client import Client, Job
from linkcast_client.results import BatchFile, JobFile

# Named as by `linkcast predict`, and so never links.csv, which is what most people call their input.
TABLES: dict[str, JobFile] = {
    "ranking.csv": "links.csv",
    "ranking.parquet": "links.parquet",
    "evaluation.csv": "evaluation.csv",
    "importances.csv": "importances.csv",
}
DOCUMENTS: dict[str, JobFile] = {
    "report.html": "report.html",
    "predicted.graphml": "network.graphml",
    "bundle.zip": "bundle.zip",
}
REPORTS = ("evaluation.json", "importances.json", "readback.json", "options.json")
STUDY_TABLES: dict[str, BatchFile] = {
    "study-networks.csv": "networks.csv",
    "study-regressions.csv": "regressions.csv",
}
STUDY = "study.json"


def prepare(folder: Path, inputs: Iterable[Path] = ()) -> None:
    make_folder(folder, (*TABLES, *DOCUMENTS, *REPORTS, *STUDY_TABLES, STUDY), inputs)


def collect_job(client: Client, job_id: str, folder: Path | None) -> None:
    with progress_bar() as progress:
        job = client.follow(job_id, progress)
        # Files first, so that a closed pipe (`| head`) cannot cost the results.
        if folder:
            progress(1, "downloading")
            _save_tables(client, job, folder)
            for name, document in DOCUMENTS.items():
                client.download(job_id, document, folder / name)
    show_job(client, job)
    say(f"The results are in {folder}" if folder else f"To save them: linkcast jobs wait {job_id} --out DIR")


def show_job(client: Client, job: Job) -> None:
    summary = ResultSummary.model_validate(job.result, from_attributes=True)
    forecast = bool(job.network.layers) and job.options.predict != "last"
    show_result(summary, client.evaluation(job.id), forecast=forecast)


def collect_batch(client: Client, batch_id: str, folder: Path | None) -> None:
    with progress_bar() as progress:
        batch = client.wait_for_batch(batch_id, progress=progress)
        succeeded = [network.job for network in batch.networks if network.status == "succeeded"]
        if folder:
            (folder / STUDY).write_bytes(as_json(batch))
            for name, table in STUDY_TABLES.items():
                client.download_from_batch(batch_id, table, folder / name)
            for done, job_id in enumerate(succeeded):
                progress(done / len(succeeded), "downloading")
                (folder / job_id).mkdir(exist_ok=True)
                _save_tables(client, client.job(job_id), folder / job_id)
    show_batch(batch)
    later = f"To save them: linkcast batches wait {batch_id} --out DIR"
    say(f"The results are in {folder}" if folder else later)
    if len(succeeded) < len(batch.networks):
        raise typer.Exit(1)


def _save_tables(client: Client, job: Job, folder: Path) -> None:
    for name, table in TABLES.items():
        client.download(job.id, table, folder / name)
    reports = (client.evaluation(job.id), client.importances(job.id), job.network, job.options)
    for name, report in zip(REPORTS, reports, strict=True):
        (folder / name).write_bytes(as_json(report))
