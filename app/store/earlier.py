"""The earlier jobs that a submission builds on. Another owner's job is as unknown as a deleted one."""

from sqlalchemy import func, select

from linkcast_app.exports import READBACK
from linkcast_app.store.database import Database
from linkcast_app.store.tables import JobRow, NetworkRow, ReferenceRow
from linkcast_app.submission.messages import EarlierJob, Wanted
from linkcast_schemas.errors import InputError
from linkcast_schemas.options import Options


def fetch(database: Database, owner: str, wanted: Wanted, megabytes: int) -> dict[str, EarlierJob]:
    """`megabytes` limits them together, as it does a request: they are copied with the new job."""
    theirs = JobRow.id.in_(wanted.job_ids), JobRow.owner == owner
    with database.reading() as session:
        size = session.scalar(select(func.sum(func.length(NetworkRow.content))).join(JobRow).where(*theirs))
        if len(wanted.job_ids) > 1 and (size or 0) > megabytes * 2**20:
            raise InputError(
                f"{wanted.field}: their stored networks come to over {megabytes} MB. Name fewer."
            )
        columns = JobRow.id, JobRow.name, JobRow.options, JobRow.network, JobRow.references
        rows = session.execute(
            select(*columns, NetworkRow.content).outerjoin(NetworkRow).where(*theirs)
        ).all()
    found = {row.id: row for row in rows}
    for job_id in wanted.job_ids:
        if job_id not in found:
            raise InputError(
                f"{wanted.field}={job_id}: there is no such job. It may have been deleted. {wanted.remedy}"
            )
        if found[job_id].content is None:
            raise InputError(
                f"{wanted.field}={job_id}: that job's network could not be read, so it has none."
            )
    return {
        job_id: EarlierJob(
            name,
            Options.model_validate(options),
            READBACK.validate_python(readback),
            content,
            tuple(references),
        )
        for job_id, name, options, readback, references, content in rows
    }


def copies_for(database: Database, job_id: str) -> tuple[bytes, ...]:
    """The references of a job that has not ended."""
    query = select(ReferenceRow.content).where(ReferenceRow.job_id == job_id).order_by(ReferenceRow.position)
    with database.reading() as session:
        return tuple(session.scalars(query))
