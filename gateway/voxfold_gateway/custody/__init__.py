"""Whose a recording is and how long it is kept: patients, moves, legal holds, erasure and retention."""
