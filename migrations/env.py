"""Runs the migrations inside the transaction that `upgrade` is given."""

from alembic import context

from linkcast_app.store.tables import Base

context.configure(connection=context.config.attributes["connection"], target_metadata=Base.metadata)
context.run_migrations()
