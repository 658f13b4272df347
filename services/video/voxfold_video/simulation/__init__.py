"""Synthetic high-speed videos of the vocal folds, with matching sound and known truth."""
