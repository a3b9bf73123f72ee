"""The database: tables, job states, inputs and results."""
