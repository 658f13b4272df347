"""The append-only record of who read, changed, exported or erased what."""
