"""Requests that the service makes: for files named by address, and to say that a job has ended."""
