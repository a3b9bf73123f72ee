"""New jobs keep what each fold hid."""

import sqlalchemy as sa
from alembic import op

revision = "003"
down_revision = "002"


def upgrade() -> None:
    op.add_column("reports", sa.Column("folds", sa.LargeBinary))
