"""Learning from reference networks."""
