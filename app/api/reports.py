"""A job's AUC report and importances."""

from fastapi import APIRouter

from linkcast_app.api.dependencies import SucceededJobId, TheService
from linkcast_app.api.downloads import CsvResponse, attachment
from linkcast_app.api.problems import NoResult, NotFinished, NotFound, documented
from linkcast_app.exports import evaluation_csv, importances_csv
from linkcast_app.store import results
from linkcast_schemas.evaluation import Evaluation, Importances

router = APIRouter(
    prefix="/jobs/{job_id}", tags=["results"], responses=documented(NotFound, NotFinished, NoResult)
)


@router.get("/evaluation")
def get_evaluation(service: TheService, job_id: SucceededJobId) -> Evaluation:
    """How well links that were hidden on purpose were found again."""
    return results.evaluation(service.database, job_id)


@router.get("/evaluation.csv", response_class=CsvResponse)
def download_evaluation(service: TheService, job_id: SucceededJobId) -> CsvResponse:
    """One row for each fold of each model and baseline."""
    content = evaluation_csv(results.evaluation(service.database, job_id))
    return CsvResponse(content, headers=attachment(job_id, "evaluation.csv"))


@router.get("/importances")
def get_importances(service: TheService, job_id: SucceededJobId) -> Importances:
    """What the ranking rests on, largest first."""
    return results.importances(service.database, job_id)


@router.get("/importances.csv", response_class=CsvResponse)
def download_importances(service: TheService, job_id: SucceededJobId) -> CsvResponse:
    """One row per predictor."""
    content = importances_csv(results.importances(service.database, job_id))
    return CsvResponse(content, headers=attachment(job_id, "importances.csv"))
