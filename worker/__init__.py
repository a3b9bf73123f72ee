"""Claims jobs, supervises their computation and saves the results."""
