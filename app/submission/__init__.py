"""From a request body to a job that is fit to store."""
