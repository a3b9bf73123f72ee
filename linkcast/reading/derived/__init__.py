"""Finding the inputs that were computed from the records, and so know the hidden ones."""
