"""Runs the migrations inside the transaction that `Database.migrate` has opened."""

from alembic import context

from linkcast_app.store.tables import Base

context.configure(connection=context.config.attributes["connection"], target_metadata=Base.metadata)
context.run_migrations()
