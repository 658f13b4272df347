"""Voice science that several services share."""

NOTICES = "voxfold_phonation"
"""The logger that tells of compiling. It warns, so that Python prints its records where nobody has set up logging."""
