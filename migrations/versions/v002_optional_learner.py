"""New jobs store no learner. Earlier ones keep theirs."""

import sqlalchemy as sa
from alembic import op

revision = "002"
down_revision = "001"


def upgrade() -> None:
    with op.batch_alter_table("reports") as reports:
        reports.alter_column("learner", existing_type=sa.LargeBinary, nullable=True)
