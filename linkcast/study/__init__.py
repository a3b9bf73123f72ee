"""Many networks at once: how the models compare, and which properties go with predictability."""
