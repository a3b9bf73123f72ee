"""Why a pair ranks where it does."""
