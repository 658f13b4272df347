"""What every voxfold process needs."""
