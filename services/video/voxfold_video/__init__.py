"""Glottis segmentation, edge trajectories and frequency images of high-speed video."""
