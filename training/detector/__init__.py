"""Fits the span detector's network: `python -m training.detector`."""
