"""What `voxfold screen` does: finding recordings, analysing them here or on a server, and showing the results."""
