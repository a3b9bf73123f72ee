"""From columns of text to traits."""
