"""Verdicts from the findings of the other services."""
